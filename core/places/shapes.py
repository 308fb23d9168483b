"""Roads, segments and zones as users give them, and their place among the trips."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd
import shapely

from ..arrays import Floats, Ints, offsets_from
from ..blocks import slices
from ..errors import InputError
from ..io.coordinates import REMEDY
from ..io.features import Features
from ..model.ground import Transform, degrees_transform, parse_crs, unit_vectors
from ..model.tracks import Tracks
from ..network.lines import Lines
from ..progress import Progress

# A file, a GeoDataFrame, or Shapely geometries in the CRS of the trips.
ShapesLike: TypeAlias = (
    "Features | str | os.PathLike[str] | pd.DataFrame | shapely.Geometry "
    "| Sequence[shapely.Geometry]"
)
KINDS = ("points", "lines", "polygons")  # by dimension


@dataclass(frozen=True, eq=False)
class Shapes:
    """A geometry, or None, and a row of attributes a feature. `name` is that of the parameter."""

    name: str
    geometry: np.ndarray
    attributes: pd.DataFrame
    crs: str | None

    def field(self, name: str, parameter: str) -> pd.Series:
        if name not in self.attributes:
            fields = ", ".join(map(str, self.attributes)) or "none"
            raise InputError(f"{parameter}: {self.name} has no field '{name}'. It has {fields}.")
        return self.attributes[name]

    def names(self, field: str | None, parameter: str) -> pd.Series:
        """The values of `field`, or numbers from 1."""
        numbers = pd.Series(np.arange(1, len(self.geometry) + 1, dtype=np.int64))
        return numbers if field is None else self.field(field, parameter)

    def lines(self, progress: Progress) -> tuple[Lines, Ints]:
        """The parts of the lines, in their own CRS, and the feature of each."""
        points, counts, features = [], [], []
        for block in slices(len(self.geometry), progress):
            parts, feature = self.geometry[block], np.arange(block.start, block.stop)
            while (shapely.get_type_id(parts) >= shapely.GeometryType.MULTIPOINT).any():
                parts, whole = shapely.get_parts(parts, return_index=True)
                feature = feature[whole]
            count = shapely.get_num_points(parts)
            points.append(shapely.get_coordinates(parts[count > 1]))
            counts.append(count[count > 1])
            features.append(feature[count > 1])
        x, y = np.concatenate(points).T.copy()
        return Lines(x, y, offsets_from(np.concatenate(counts))), np.concatenate(features)


def as_shapes(
    given: ShapesLike, name: str, kinds: Sequence[str], tracks: Tracks, progress: Progress
) -> Shapes:
    """Refuses what is empty, of other `kinds`, or cannot be laid over the tracks."""
    if isinstance(given, str | os.PathLike):
        from ..io.readers.layer_files import open_layer

        given = open_layer(Path(given), progress.part(0, 0))
    if isinstance(given, Features):
        geometry = np.full(len(given), None)
        for block in slices(0 if given.wkb is None else len(given), progress):
            wkb = given.wkb[block].to_numpy(zero_copy_only=False)  # type: ignore[index]
            geometry[block] = shapely.from_wkb(wkb, on_invalid="ignore")
        attributes, crs = given.attributes, given.crs
    elif hasattr(given, "geometry") and hasattr(given, "crs"):
        geometry, crs = np.asarray(given.geometry), given.crs and given.crs.to_wkt()
        attributes = pd.DataFrame(given).select_dtypes(exclude="geometry")
    else:
        geometry, attributes, crs = np.array(given, object).ravel(), pd.DataFrame(), tracks.crs
        if not shapely.is_valid_input(geometry).all():
            raise InputError(f"{name} must be a file, a GeoDataFrame or Shapely geometries.")
    attributes = attributes.reset_index(drop=True).reindex(pd.RangeIndex(len(geometry)))

    wanted = " or ".join(kinds)
    dimensions = np.where(shapely.is_empty(geometry), -1, shapely.get_dimensions(geometry))
    if not (dimensions >= 0).any():
        raise InputError(f"{name} is empty: it has no {wanted}. Check its filter and selection.")
    fitting = np.isin(dimensions, [KINDS.index(kind) for kind in kinds])
    if not fitting.any():
        raise InputError(f"{name} holds {KINDS[dimensions.max()]}. Give a layer of {wanted}.")
    if others := np.count_nonzero(~fitting & (dimensions >= 0)):
        progress.warn(f"Features of {name} that are not {wanted} were left out: {others:,}.")
    if on_earth(crs) != on_earth(tracks.crs):
        lacking = name if on_earth(tracks.crs) else "The input"
        raise InputError(f"{lacking} has no CRS that is tied to the Earth. {REMEDY}")
    return Shapes(name, np.where(fitting, geometry, np.array(None)), attributes, crs)


def on_earth(crs: str | None) -> bool:
    return crs is not None and not parse_crs(crs).is_engineering


def between(source: str | None, target: str | None) -> Transform:
    """From one CRS to another. Those that are not tied to the Earth are taken to be the same."""
    if source is None or target is None or source == target or not on_earth(source):
        return lambda x, y: (x, y)
    return lambda x, y: degrees_transform(target, "INVERSE")(*degrees_transform(source)(x, y))


def onto_plane(crs: str | None, tracks: Tracks, region: int) -> Transform:
    """From `crs` to the ground metres of one of the tracks' regions."""
    if tracks.source is None or crs is None or not on_earth(crs):
        unit = tracks.source.ground.unit if tracks.source else 1.0
        return lambda x, y: (x * unit, y * unit)
    to_degrees, plane = degrees_transform(crs), tracks.source.ground.planes[region]

    def flatten(x: Floats, y: Floats) -> tuple[Floats, Floats]:
        east, north = np.empty((2, len(x)))
        for block in slices(len(x)):
            east[block], north[block] = plane.flatten(unit_vectors(*to_degrees(x[block], y[block])))
        return east, north

    return flatten
