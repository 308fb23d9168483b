"""What every job's result can do: say what it is, and become a GeoDataFrame, a file or a plot."""

import os
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from .errors import InputError

if TYPE_CHECKING:
    import geopandas
    from matplotlib.axes import Axes

    from .io.features import Features

Layers = Mapping[str, Callable[[], "Features"]]


class Result:
    """A dataclass that derives from this needs `repr=False`."""

    # The field that `plot` colours by, in the layers that have it.
    COLOURED_BY = "cluster_id"

    def layers(self) -> Layers:
        """What makes each of its layers, by name. The first is the main one."""
        raise NotImplementedError

    def summary(self) -> str:
        """A few words, such as "10 routes in 200 trips"."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.summary()}>"

    def features(self, layer: str | None = None) -> "Features":
        """The main layer, or that of this name."""
        layers = self.layers()
        if layer is not None and layer not in layers:
            raise InputError(f"There is no layer {layer!r}, only {', '.join(layers)}.")
        return layers[layer or next(iter(layers))]()

    def to_geodataframe(self, layer: str | None = None) -> "geopandas.GeoDataFrame":
        """The main layer, or that of this name, with the fields that it has in QGIS."""
        from .io.frames import features_to_geodataframe

        return features_to_geodataframe(self.features(layer))

    def to_file(self, path: str | os.PathLike[str], layer: str | None = None) -> None:
        """Write the main layer, or that of this name. The suffix gives the format.

        A GeoPackage holds the time of each point, and keeps its other tables.
        """
        from .io.writers.saving import save

        save(self.features(layer), path, layer)

    def plot(self, layer: str | None = None, **style: Any) -> "Axes":
        """Draw the main layer, or that of this name. `style` is as in GeoPandas' `plot`."""
        frame = self.to_geodataframe(layer)
        colours = frame.get(self.COLOURED_BY)
        if colours is not None and colours.notna().any() and not style.keys() & {"column", "color"}:
            style = {"column": self.COLOURED_BY, "missing_kwds": {"color": "lightgrey"}, **style}
        return frame.plot(**style)
