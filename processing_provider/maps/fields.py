"""The fields of result layers: which a layer has, and how each is shown to the user."""

from qgis.core import Qgis, QgsVectorLayer

OWN_NAME, OWN_COLOUR = "own_name", "own_colour"  # added to a Routes layer by the panel
BOOKKEEPING = (
    "comparison",
    "interpolated_ranges",
    "point_values",
    "unknown_z",
    "group_field",
    OWN_COLOUR,
)
# The alias and, for a fraction, the decimals shown. A map tip has the first few that a layer has.
SHOWN: dict[str, tuple[str, int | None]] = {
    OWN_NAME: ("Name", None),
    "query_id": ("Query", None),
    "segment_id": ("Segment", None),
    "stretch_id": ("Stretch", None),
    "origin_id": ("From", None),
    "destination_id": ("To", None),
    "place_id": ("Place", None),
    "hotspot_id": ("Hotspot", None),
    "cluster_id": ("Route", None),
    "cluster_size": ("Trips on the route", None),
    "movers": ("Distinct movers", None),
    "typical_length_m": ("Typical length (m)", 0),
    "typical_duration_s": ("Typical duration (s)", 0),
    "trajectory_id": ("Trip", None),
    "rank": ("Rank", None),
    "reason": ("Reason", None),
    "anomaly": ("Leaves its route, or has none", None),
    "start_time": ("Start", None),
    "time": ("Time", None),
    "duration_s": ("Duration (s)", 0),
    "length_m": ("Length (m)", 0),
    "farthest_m": ("Farthest from the route (m)", 0),
    "visits": ("Visits", None),
    "trips": ("Trips", None),
    "passes": ("Passes", None),
    "trips_forward": ("Trips along the line", None),
    "trips_backward": ("Trips against the line", None),
    "typical_speed": ("Typical speed (m/s)", 1),
    "departures": ("Departures", None),
    "arrivals": ("Arrivals", None),
    "total_duration_s": ("Time spent (s)", 0),
    "a_id": ("First trip", None),
    "b_id": ("Second trip", None),
    "distance": ("Distance", 2),
    "similarity": ("Similarity", 3),
    "cost": ("Cost", 3),
    "speed": ("Speed (m/s)", 1),
    "heading": ("Heading (°)", 0),
    "mean_speed": ("Mean speed (m/s)", 1),
    "coverage": ("Share of its route covered", 2),
    "off_route_m": ("Off its route (m)", 0),
    "unmatched_m": ("Off the streets (m)", 0),
    "end_time": ("End", None),
    "source_id": ("Recording", None),
    "mover_id": ("Mover", None),
    "local_hour": ("Local hour", 1),
    "weekday": ("Weekday", None),
    "travelled_m": ("Travelled (m)", 0),
    "moving_s": ("Moving (s)", 0),
    "climb_m": ("Climb (m)", 0),
    "interpolated_m": ("Filled in (m)", 0),
    "n_points": ("Points", None),
    "radius_m": ("Radius (m)", 0),
    "route_dist": ("Distance from its route", 2),
    "noise_rank": ("Rank among unusual trips", None),
    "whole_trips": ("Whole trips", None),
    "width_m": ("Width (m)", 0),
    "spread": ("Spread of its trips", 2),
    "reach": ("Farthest expected of a trip", 2),
}


def field_in(layer: QgsVectorLayer, name: str) -> str | None:
    """The field's name in this layer, if it has it. A Shapefile cuts names to ten letters."""
    names = layer.fields().names()
    return next((each for each in (name, name[:10]) if each in names), None)


def is_routes(layer: QgsVectorLayer) -> bool:
    return all(field_in(layer, name) for name in ("cluster_id", "spread"))


def weight_field(layer: QgsVectorLayer) -> str | None:
    """Of lines that each stand for several trips: routes and flows."""
    if layer.geometryType() != Qgis.GeometryType.Line:
        return None
    return field_in(layer, "cluster_size" if is_routes(layer) else "trips")


def leads(layer: QgsVectorLayer) -> bool:
    """Whether it is the answer among a run's layers, whose legend is shown unfolded."""
    return weight_field(layer) is not None
