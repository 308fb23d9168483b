"""Kinds of parameter: each knows how to declare itself to QGIS and to read its value."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsProcessingContext,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterCrs,
    QgsProcessingParameterDefinition,
    QgsProcessingParameterEnum,
    QgsProcessingParameterExtent,
    QgsProcessingParameterFeatureSink,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterField,
    QgsProcessingParameterFile,
    QgsProcessingParameterFileDestination,
    QgsProcessingParameterMultipleLayers,
    QgsProcessingParameterNumber,
    QgsProcessingParameters,
    QgsProcessingParameterString,
    QgsReferencedRectangle,
)

from ...core.errors import InputError
from ..layers.origin import crs_text, layer_origin, origin_of
from . import typed
from .typed import Values, plain_value

LINES = Qgis.ProcessingSourceType.VectorLine
POINTS = Qgis.ProcessingSourceType.VectorPoint
POLYGONS = Qgis.ProcessingSourceType.VectorPolygon
TABLE = Qgis.ProcessingSourceType.Vector
CHOICE_WIDGET = f"{__name__.partition('.processing_provider')[0]}.gui.choices.Choice"

Reader = Callable[[QgsProcessingParameterDefinition, Values, QgsProcessingContext], Any]


@dataclass(frozen=True)
class Parameter:
    name: str
    label: str
    help: str
    declare: Callable[[str, str], QgsProcessingParameterDefinition]
    read: Reader | None  # None for a layer to write: QGIS settles its place as it creates it
    is_advanced: bool = False
    is_map_layer: bool = False
    is_chosen: bool = False  # from the data, when left empty
    level: int = 0  # of a layer on the map; within a level, later declarations lie higher

    def definition(self) -> QgsProcessingParameterDefinition:
        definition = self.declare(self.name, self.label)
        definition.setHelp(self.help)
        if definition.type() == "enum":
            definition.setMetadata({"widget_wrapper": {"class": CHOICE_WIDGET}})
        if self.is_advanced:
            definition.setFlags(definition.flags() | Qgis.ProcessingParameterFlag.Advanced)
        return definition

    def value(self, given: Values, context: QgsProcessingContext) -> Any:
        """As the core takes it; None if it was left empty and has no default."""
        definition, value = self.definition(), plain_value(given, self.name, context)
        if self.read is None or (value is None and definition.defaultValue() is None):
            return None
        if value is None:
            given = {self.name: definition.defaultValue()}
        return self.read(definition, given, context)


def _typed(parse: Callable[[str, Any], Any]) -> Reader:
    def read(definition: Any, given: Values, context: QgsProcessingContext) -> Any:
        return parse(definition.name(), plain_value(given, definition.name(), context))

    return read


def advanced(*parameters: Parameter) -> tuple[Parameter, ...]:
    return tuple(replace(parameter, is_advanced=True) for parameter in parameters)


def number(name: str, label: str, help: str, default: float | None = None) -> Parameter:
    declare = partial(
        QgsProcessingParameterNumber,
        type=Qgis.ProcessingNumberParameterType.Double,
        defaultValue=default,
        optional=default is None,
        minValue=0,
    )
    return Parameter(name, label, help, declare, _typed(typed.as_number), is_chosen=default is None)


def count(name: str, label: str, help: str, default: int | None = None) -> Parameter:
    declare = partial(
        QgsProcessingParameterNumber, defaultValue=default, optional=default is None, minValue=1
    )
    return Parameter(name, label, help, declare, _typed(typed.as_count), is_chosen=default is None)


def switch(name: str, label: str, help: str, default: bool) -> Parameter:
    declare = partial(QgsProcessingParameterBoolean, defaultValue=default)
    return Parameter(name, label, help, declare, _typed(typed.as_switch))


def text(name: str, label: str, help: str, default: str | None = None) -> Parameter:
    declare = partial(QgsProcessingParameterString, defaultValue=default, optional=default is None)
    return Parameter(name, label, help, declare, QgsProcessingParameters.parameterAsString)


def numbers(name: str, label: str, help: str) -> Parameter:
    """Several, typed as one line of text."""
    return replace(text(name, label, help), read=_typed(typed.as_numbers))


def choice(name: str, label: str, help: str, options: Sequence[str]) -> Parameter:
    """Passed by name in upper case. The first option is the default."""
    names = [option.upper() for option in options]
    declare = partial(
        QgsProcessingParameterEnum, options=names, defaultValue=names[0], usesStaticStrings=True
    )
    return Parameter(name, label, help, declare, _typed(partial(typed.as_choice, names)))


def field(name: str, label: str, help: str, parent: str = "INPUT") -> Parameter:
    declare = partial(QgsProcessingParameterField, parentLayerParameterName=parent, optional=True)
    return Parameter(name, label, help, declare, QgsProcessingParameters.parameterAsString)


def crs(name: str, label: str, help: str) -> Parameter:
    def read(definition: Any, given: Values, context: QgsProcessingContext) -> str | None:
        known = crs_text(QgsProcessingParameters.parameterAsCrs(definition, given, context))
        value = plain_value(given, name, context)
        if known is None and not isinstance(value, QgsCoordinateReferenceSystem):  # left blank
            raise InputError(f"{name} {value} is not known. Give a code such as EPSG:32616.")
        return known

    return Parameter(name, label, help, partial(QgsProcessingParameterCrs, optional=True), read)


def extent(name: str, label: str, help: str) -> Parameter:
    def read(definition: Any, given: Values, context: QgsProcessingContext) -> Any:
        system = QgsProcessingParameters.parameterAsExtentCrs(definition, given, context)
        box = QgsProcessingParameters.parameterAsExtent(definition, given, context, system)
        if box.isEmpty() or not system.isValid():
            raise InputError(
                f"{name} takes west, east, south and north, then their system: "
                "-87.7,-87.6,41.8,41.9 [EPSG:4326]"
            )
        return QgsReferencedRectangle(box, system)

    return Parameter(name, label, help, partial(QgsProcessingParameterExtent, optional=True), read)


def source(
    name: str,
    label: str,
    help: str,
    kinds: Sequence[Qgis.ProcessingSourceType] = (TABLE,),
    *,
    optional: bool = False,
) -> Parameter:
    # Beside any other kind, `TABLE` would hide the tables from the drop-down.
    types = [TABLE] if TABLE in kinds else list(kinds)
    declare = partial(QgsProcessingParameterFeatureSource, types=types, optional=optional)
    return Parameter(name, label, help, declare, origin_of)


def layer(
    name: str,
    label: str,
    help: str,
    kinds: Sequence[Qgis.ProcessingSourceType],
    *,
    optional: bool = False,
) -> Parameter:
    """Features that are not trajectories, such as roads or zones, for `Job.read_features`."""
    declare = partial(QgsProcessingParameterFeatureSource, types=list(kinds), optional=optional)
    return Parameter(name, label, help, declare, layer_origin)


def files(name: str, label: str, help: str) -> Parameter:
    declare = partial(
        QgsProcessingParameterMultipleLayers,
        layerType=Qgis.ProcessingSourceType.File,
        optional=True,
    )
    return Parameter(name, label, help, declare, _typed(typed.as_paths))


def folder(name: str, label: str, help: str) -> Parameter:
    declare = partial(
        QgsProcessingParameterFile,
        behavior=Qgis.ProcessingFileParameterBehavior.Folder,
        optional=True,
    )
    return Parameter(name, label, help, declare, QgsProcessingParameters.parameterAsFile)


def sink(
    name: str,
    label: str,
    help: str,
    kind: Qgis.ProcessingSourceType = LINES,
    *,
    ticked: bool = True,
    level: int = 0,
) -> Parameter:
    """A layer to write. Only `OUTPUT` is required; `ticked` is whether a dialog offers it."""
    declare = partial(
        QgsProcessingParameterFeatureSink,
        type=kind,
        optional=name != "OUTPUT",
        createByDefault=ticked,
    )
    return Parameter(name, label, help, declare, None, is_map_layer=kind != TABLE, level=level)


def file_output(name: str, label: str, help: str, kind: str, *, ticked: bool = False) -> Parameter:
    declare = partial(
        QgsProcessingParameterFileDestination,
        fileFilter=kind,
        optional=True,
        createByDefault=ticked,
    )
    suffixes = re.findall(r"\*(\.\w+)", kind)

    def read(*arguments: Any) -> str:
        path = QgsProcessingParameters.parameterAsFileOutput(*arguments)
        if not path.lower().endswith(tuple(suffixes)):
            raise InputError(f"{name} must end in {' or '.join(suffixes)}, which {path} does not.")
        return path

    return Parameter(name, label, help, declare, read)
