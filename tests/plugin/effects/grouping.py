from qgis_helpers import memory_layer

from effects import Case, made
from effects.comparing import TRIPS


def _streets(data):
    """Five trips on each of some parallel streets, ever further apart."""
    across = [500_000 + 20 * street**2 + trip for street in range(8) for trip in range(5)]
    rows = [(f"LineString ({x} 4636000, {x} 4637000, {x} 4638000)",) for x in across]
    return memory_layer("LineString?crs=EPSG:32616", rows)


USUAL = {
    "findroutes": {"INPUT": made("raw")},
    **dict.fromkeys(("dbscan", "ahc", "bisect", "evaluate"), TRIPS),
    "assign": {**TRIPS, "KNOWN_ROUTES": made("routes")},
    "hotspots": {"INPUT": made("stops")},
}
CASES = [
    Case("DETAIL", "COARSER", given={"INPUT": _streets}),
    Case("MIN_SIZE", 12),
    Case("MIN_SIZE", "2 9", only="sweep"),
    Case("EPS", 1, only="dbscan hotspots"),
    Case("EPS", "50, 2000", only="sweep"),
    Case("LINKAGE", "SINGLE", only="ahc", given={"CLUSTERS": 3}),
    Case("CLUSTERS", 2, only="ahc bisect"),
    Case("THRESHOLD", 5, only="ahc"),
    Case("KNOWN_ROUTES", made("gpx"), only="assign"),
    Case("INPUT", made("points"), only="hotspots"),
    Case("MIN_SIZE", 12, only="hotspots", given={"EPS": 2000}),
    Case("CLUSTER_FIELD", "source_id", only="evaluate"),
    Case("TRUTH_FIELD", "cluster_size", only="evaluate"),
    Case("BASEMAP", False),
    Case("TILE_URL", "http://127.0.0.1/{z}/{x}/{y}.png"),
    Case("TILE_CREDIT", "Drawn by us"),
]
