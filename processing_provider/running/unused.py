"""Names the settings that were given and can do nothing. The core names those of the input."""

from collections.abc import Iterator

import qgis.utils
from qgis.core import QgsProcessingAlgorithm, QgsProcessingContext

from ..parameters.typed import Values, plain_value


def unused(
    algorithm: QgsProcessingAlgorithm, given: Values, values: Values, context: QgsProcessingContext
) -> Iterator[str]:
    """`values` are the parameters as they were read."""
    for name in given:
        if name not in values and plain_value(given, name, context) is not None:
            yield f"{name} has no effect: {algorithm.name()} has no such parameter."
    if values.get("EXTENT") and not values.get("PICTURE"):
        yield "EXTENT has no effect: no PICTURE is made."
    is_shown = qgis.utils.iface is not None or values.get("PROJECT")
    if not values.get("BASEMAP"):
        reason = "BASEMAP is off"
    elif not (is_shown or values.get("PICTURE")):
        reason = "no map is made"
    else:
        return
    for name in ("TILE_URL", "TILE_CREDIT"):
        if values.get(name) and values[name] != algorithm.parameterDefinition(name).defaultValue():
            yield f"{name} has no effect: {reason}."
