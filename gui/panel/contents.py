"""Reads what the panel shows of a result. It is imported and run in the background."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from qgis.core import Qgis, QgsFeatureRequest
from qgis.PyQt.QtCore import QDateTime
from qgis.PyQt.QtGui import QColor

from ...core.clustering.route_table import stored_comparison
from ...core.errors import InputError
from ...core.io.features import Features
from ...core.io.read_features import from_features
from ...core.model.local_time import DAY, local_seconds, local_zones
from ...core.model.tracks import Tracks
from ...core.progress import UNWATCHED, Progress
from ...processing_provider.layers.origin import Origin
from ...processing_provider.layers.reading import read_layer
from ...processing_provider.maps.fields import OWN_COLOUR, OWN_NAME
from ...processing_provider.maps.legend import Legend, RouteId
from ...processing_provider.maps.routes.cards import HOUR, Card, Times, cards_of
from ...processing_provider.maps.routes.side_by_side import Layout, lay_out
from ...processing_provider.maps.symbols import shift_at
from .snapshot import Snapshot

CHARTED = ("cluster_id", "start_time", "duration_s", "coverage", "local_hour", "route_dist")


@dataclass(frozen=True, eq=False)
class Contents:
    """`routes` has the line of each card. With no Routes layer, that is its most central trip."""

    legend: Legend
    routes: Tracks
    layout: Layout
    cards: list[Card]

    def card(self, cluster_id: RouteId | None) -> Card | None:
        return next((card for card in self.cards if card.entry.cluster_id == cluster_id), None)

    def shifts(self, scale: float) -> list[dict[RouteId, float]]:
        """The millimetres that the strong routes are drawn to their right, and then the quiet."""
        strong = {key: shift_at(each.offset_mm, scale) for key, each in self.layout.items()}
        return [strong, {entry.cluster_id: 0.0 for entry in self.legend.quiet}]

    def comparing(self) -> dict[str, str]:
        """What counted as the same route, as parameters."""
        with suppress(InputError):  # the field was edited
            if stored := stored_comparison(self.routes):
                return {"MATCH": stored.match.upper(), "MEASURE": stored.measure.upper()}
        return {}

    def course(self, card: Card) -> Features:
        """A line to follow: it has the route's name, and nobody's times or attributes."""
        route = self.routes.take([card.row])
        line = replace(route, t=np.full(len(route.t), np.nan)).as_lines()
        return replace(line, attributes=pd.DataFrame({"name": [card.entry.name]}))


def read_contents(trips: Snapshot | None, routes: Snapshot | None) -> Contents:
    table = _table(trips)
    if routes is None and trips is not None:
        nearest = table.dropna(subset="cluster_id").sort_values("route_dist")
        trips.only = nearest.drop_duplicates("cluster_id").index.tolist()
    lines = tracks_in(trips if routes is None else routes)
    if not len(lines):
        return Contents(Legend.of(table["cluster_id"]), lines, {}, [])
    lines = replace(lines, table=lines.table.assign(cluster_id=_ids(lines.table["cluster_id"])))
    facts = lines.table.assign(zone=local_zones(lines)).dropna(subset="cluster_id")
    facts = facts.drop_duplicates("cluster_id").set_index("cluster_id")
    sizes = None if routes is None else facts["cluster_size"].fillna(1).astype(np.int64)
    names, colours = (_texts(facts, name) for name in (OWN_NAME, OWN_COLOUR))
    colours = {key: QColor(text).name() for key, text in colours.items()}
    legend = Legend.of(table["cluster_id"], sizes).edited(names, colours)
    zones = table["cluster_id"].map(facts["zone"]).astype(object).fillna("UTC").to_numpy()
    cards = cards_of(legend, lines, _with_local_start(table, zones))
    return Contents(legend, lines, lay_out(lines, legend), cards)


def read_times(lines: Snapshot) -> Times:
    """Of all the lines, which lie in one time zone."""
    table = _table(lines)
    lines.only = table.index[:1].tolist()
    return Times.of(_with_local_start(table, local_zones(tracks_in(lines)).repeat(len(table))))


def trip_ids(layer: Snapshot | None) -> list[str]:
    return _table(layer, ("cluster_id", "trajectory_id"))["trajectory_id"].tolist()


def tracks_in(
    layer: Snapshot | None, progress: Progress = UNWATCHED, local_zone: str | None = None
) -> Tracks:
    if layer is not None:
        features = read_layer(Origin(None, features=layer, crs=layer.crs), progress)
        if len(features):
            return from_features(features, local_zone=local_zone)
    return Tracks.from_arrays([]).with_columns(cluster_id=pd.array([], "Int64"))


def _table(layer: Snapshot | None, wanted: tuple[str, ...] = CHARTED) -> pd.DataFrame:
    """The `wanted` fields by feature id, with no geometry read. Times are Unix seconds."""
    rows, names = {}, [name for name in wanted if layer is not None and name in layer.names]
    if layer is not None:
        places = [layer.fields().indexOf(layer.names[name]) for name in names]
        request = QgsFeatureRequest().setFlags(Qgis.FeatureRequestFlag.NoGeometry)
        for feature in layer.getFeatures(request.setSubsetOfAttributes(places)):
            rows[feature.id()] = [_plain(feature.attribute(place)) for place in places]
    table = pd.DataFrame(rows.values(), pd.Index(rows, np.int64), names).reindex(columns=wanted)
    return table.assign(cluster_id=_ids(table["cluster_id"]))


def _plain(value: object) -> object:
    if isinstance(value, QDateTime):
        return value.toMSecsSinceEpoch() / 1000 if value.isValid() else None
    return value if isinstance(value, int | float | str) else None


def _ids(column: pd.Series) -> pd.Series:
    """Whole numbers, although NULL or the file's format has made them fractions."""
    return column.convert_dtypes()


def _with_local_start(table: pd.DataFrame, zones: np.ndarray) -> pd.DataFrame:
    """`local_hour`, where the layer has it, knows better: the user may have named the zone."""
    starts = table["start_time"]
    if not pd.api.types.is_numeric_dtype(starts):  # a Shapefile holds them as text
        moments = pd.to_datetime(starts, utc=True, format="mixed", errors="coerce")
        starts = (moments - pd.Timestamp(0, tz="UTC")).dt.total_seconds()
    local = local_seconds(starts.to_numpy(np.float64), zones)
    ahead = np.floor(table["local_hour"].to_numpy(np.float64)) - np.floor(local % DAY / HOUR)
    return table.assign(local_start=local + HOUR * np.nan_to_num((ahead + 12) % 24 - 12))


def _texts(facts: pd.DataFrame, name: str) -> dict[RouteId, str]:
    column = facts[name].dropna() if name in facts else {}
    return {key: str(text) for key, text in column.items() if text}
