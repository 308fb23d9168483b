"""Seconds that MovingPandas and trackintel take to clean a table of points that is in memory."""

import json
import sys
import time
import warnings
from datetime import timedelta

import geopandas as gpd
import pandas as pd
import trackintel

warnings.simplefilter("ignore")
import movingpandas as mpd  # noqa: E402 (it warns about optional packages)

points = pd.read_csv(sys.argv[1])
points["time"] = pd.to_datetime(points["t"], unit="s")

trips = mpd.TrajectoryCollection(points, "id", t="time", x="x", y="y", crs="EPSG:32616")
start = time.perf_counter()
trips = mpd.ObservationGapSplitter(trips).split(gap=timedelta(minutes=10))
trips = mpd.OutlierCleaner(trips).clean(v_max=50)
mpd.TrajectoryStopDetector(trips).get_stop_time_ranges(30, timedelta(minutes=1))
movingpandas = time.perf_counter() - start

fixes = trackintel.Positionfixes(
    gpd.GeoDataFrame(
        {"user_id": points["id"], "tracked_at": points["time"].dt.tz_localize("UTC")},
        geometry=gpd.points_from_xy(points["lon"], points["lat"], crs="EPSG:4326"),
    )
)
start = time.perf_counter()
fixes.generate_staypoints(dist_threshold=30, time_threshold=1, gap_threshold=10)
print(json.dumps([movingpandas, time.perf_counter() - start]))
