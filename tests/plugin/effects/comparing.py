from effects import Case, made

TRIPS = {"INPUT": made("trips")}
USUAL = {
    "distances": TRIPS,
    "search": {**TRIPS, "QUERY": made("gpx")},
    "align": {"INPUT": made("gpx"), "QUERY": made("routes")},
}
CASES = [
    Case("MEASURE", "FRECHET"),
    Case("MATCH", "SAME_GROUND"),
    Case("SPACING", 700),
    Case("OMEGA", 0.05),
    Case("TIME_WEIGHT", 3),
    Case("TIME_ORIGIN", "ABSOLUTE", given={"TIME_WEIGHT": 3}),
    Case("TOLERANCE", 5, given={"MEASURE": "LCSS"}),
    Case("RAW", True),
    Case("SIGMA", 3),
    Case("SCHEDULER", "nowhere://", refused="nowhere://"),
    Case("QUERY", made("gpx"), only="align"),
    Case("QUERY", made("routes"), only="search"),
    Case("K", 2, only="search"),
    Case("OTHER", made("routes"), only="distances"),
    Case("MAX_DISTANCE", 10, only="distances assign"),
]
