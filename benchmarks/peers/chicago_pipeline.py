"""Points to clusters with MovingPandas, the fastest DTW on all cores, and scikit-learn.

The trips are resampled as TrajLab resamples them, so that both compare as many points.
"""

import json
import sys
import time
from datetime import timedelta

import movingpandas as mpd
import numpy as np
import pandas as pd
import traj_dist_rs
from aeon.distances import dtw_pairwise_distance
from dtaidistance import dtw_ndim
from scipy.spatial.distance import squareform
from sklearn.cluster import DBSCAN

DTW = {
    "traj-dist-rs": lambda tracks: squareform(
        traj_dist_rs.pdist(tracks, traj_dist_rs.Metric.dtw(type_d="euclidean"))
    ),
    "aeon": lambda tracks: dtw_pairwise_distance([track.T.copy() for track in tracks], n_jobs=-1),
    "dtaidistance": lambda tracks: dtw_ndim.distance_matrix_fast(tracks),
}


def timed(work, *arguments):
    start = time.perf_counter()
    result = work(*arguments)
    return time.perf_counter() - start, result


def read(path, crs):
    points = pd.read_csv(path, parse_dates=["time"])
    points["time"] = points["time"].dt.tz_localize(None)
    return mpd.TrajectoryCollection(points, "trip_id", t="time", x="x", y="y", crs=crs)


def clean(trips):
    trips = mpd.OutlierCleaner(trips).clean(v_max=50)
    trips = mpd.ObservationGapSplitter(trips).split(gap=timedelta(minutes=5))
    mpd.TrajectoryStopDetector(trips).get_stop_time_ranges(
        max_diameter=30, min_duration=timedelta(minutes=1)
    )
    return [trip.df.geometry.get_coordinates().to_numpy(copy=True).copy("C") for trip in trips]


def resample(tracks, spacing, fewest_steps, most_steps):
    even = []
    for track in tracks:
        along = np.r_[0, np.hypot(*np.diff(track, axis=0).T).cumsum()]
        steps = np.clip(round(along[-1] / spacing), fewest_steps, most_steps)
        places = np.linspace(0, along[-1], int(steps) + 1)
        even.append(np.column_stack([np.interp(places, along, column) for column in track.T]))
    return even


def cluster(matrix):
    eps = np.quantile(np.sort(matrix)[:, 4], 0.85)
    return DBSCAN(eps=eps, metric="precomputed").fit_predict(matrix)


seconds = {"Imports": time.process_time()}
seconds["Reading into MovingPandas"], trips = timed(read, *sys.argv[1:3])
seconds["MovingPandas: outliers, gaps, stops"], tracks = timed(clean, trips)
seconds["Resampling"], tracks = timed(resample, tracks, *map(float, sys.argv[3:]))
for measure in DTW.values():
    measure(tracks[:8])  # compiles
fastest = min(DTW, key=lambda name: timed(DTW[name], tracks[::5])[0])
seconds[f"DTW matrix by {fastest}"], matrix = timed(DTW[fastest], tracks)
seconds["scikit-learn's DBSCAN"], _ = timed(cluster, matrix)
print(json.dumps([seconds, sum(map(len, tracks)) / len(tracks)]))
