"""What every result layer gets besides its symbols: aliases, a map tip and time."""

from qgis.core import Qgis, QgsVectorLayer

ALIASES = {
    "query_id": "Query",
    "trajectory_id": "Trip",
    "source_id": "Recording",
    "cluster_id": "Route",
    "cluster_size": "Trips on the route",
    "hotspot_id": "Hotspot",
    "rank": "Rank",
    "start_time": "Start",
    "end_time": "End",
    "time": "Time",
    "duration_s": "Duration (s)",
    "length_m": "Length (m)",
    "n_points": "Points",
    "route_dist": "Distance from its route",
    "noise_rank": "Rank among unusual trips",
    "anomaly": "Fits no route",
    "spread": "Spread of its trips",
    "typical_length_m": "Typical length (m)",
    "typical_duration_s": "Typical duration (s)",
    "visits": "Visits",
    "trips": "Distinct trips",
    "total_duration_s": "Time spent (s)",
    "reason": "Reason",
    "a_id": "First trip",
    "b_id": "Second trip",
    "distance": "Distance",
    "similarity": "Similarity",
    "cost": "Cost",
}


def describe_fields(layer: QgsVectorLayer) -> None:
    fields = layer.fields()
    known = [name for name in ALIASES if fields.indexOf(name) >= 0]
    for name in known:
        layer.setFieldAlias(fields.indexOf(name), ALIASES[name])
    if "trajectory_id" in known:
        layer.setDisplayExpression('"trajectory_id"')
    layer.setMapTipTemplate(
        "".join(_tip_line(name, fields.field(name).isNumeric()) for name in known)
    )
    _follow_time(layer, known)


def is_routes(layer: QgsVectorLayer) -> bool:
    return layer.fields().indexOf("spread") >= 0


def _tip_line(name: str, is_number: bool) -> str:
    if is_number:
        value = f'round("{name}", if("{name}" < 10, 2, 0))'
    else:  # a map tip is HTML, and a trip's name is not
        value = f"replace(replace(to_string(\"{name}\"), '&', '&amp;'), '<', '&lt;')"
    return f"[% coalesce('<b>{ALIASES[name]}</b> ' || {value} || '<br>', '') %]"


def _follow_time(layer: QgsVectorLayer, known: list[str]) -> None:
    """For the Temporal Controller. A route stands for many trips, so it is always shown."""
    temporal = layer.temporalProperties()
    if "start_time" in known and "end_time" in known and not is_routes(layer):
        temporal.setMode(Qgis.VectorTemporalMode.FeatureDateTimeStartAndEndFromFields)
        temporal.setStartField("start_time")
        temporal.setEndField("end_time")
        temporal.setIsActive(True)
    elif "time" in known:
        temporal.setMode(Qgis.VectorTemporalMode.FeatureDateTimeInstantFromField)
        temporal.setStartField("time")
        temporal.setIsActive(True)
