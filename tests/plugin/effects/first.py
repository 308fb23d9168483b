from effects import made

USUAL = {
    "findroutes": {"INPUT": made("raw")},
    "sample": {},
    "import": {"INPUT": made("points")},
    "topoints": {"INPUT": made("gpx")},
    "resample": {"INPUT": made("raw")},
    "clean": {"INPUT": made("points")},
    "split": {"INPUT": made("raw")},
    "removeoutliers": {"INPUT": made("raw")},
    "stops": {"INPUT": made("raw")},
    "fillgaps": {"INPUT": made("raw")},
    "distances": {"INPUT": made("trips")},
    "search": {"INPUT": made("trips"), "QUERY": made("gpx")},
    "align": {"INPUT": made("gpx"), "QUERY": made("routes")},
    "dbscan": {"INPUT": made("trips")},
    "ahc": {"INPUT": made("trips")},
    "bisect": {"INPUT": made("trips")},
    "assign": {"INPUT": made("trips"), "KNOWN_ROUTES": made("routes")},
    "hotspots": {"INPUT": made("points")},
    "evaluate": {"INPUT": made("trips")},
    "sweep": {"INPUT": made("raw")},
}
