"""Times each peer's all-pairs call on one thread, and saves the distances of each last one."""

import json
import sys
import time
import warnings
from itertools import combinations

import numpy as np
import traj_dist_rs
from aeon import distances as aeon
from dtaidistance import dtw_ndim
from scipy.spatial.distance import directed_hausdorff
from traj_dist_rs import Metric

warnings.simplefilter("ignore")
source, target, tolerance = sys.argv[1], sys.argv[2], float(sys.argv[3])
with np.load(source) as saved:
    tracks = [np.ascontiguousarray(saved[name][:, :2]) for name in saved.files]
channels = [np.ascontiguousarray(track.T) for track in tracks]


def rust(metric):
    return lambda count: traj_dist_rs.pdist(tracks[:count], metric=metric, parallel=False)


def scipy_hausdorff(count):
    pairs = combinations(tracks[:count], 2)
    return [max(directed_hausdorff(a, b)[0], directed_hausdorff(b, a)[0]) for a, b in pairs]


CALLS = {
    "dtw": {
        "aeon": lambda count: aeon.dtw_pairwise_distance(channels[:count]),
        "dtaidistance": lambda count: dtw_ndim.distance_matrix_fast(
            tracks[:count], ndim=2, compact=True, parallel=False
        ),
        "traj-dist-rs": rust(Metric.dtw()),
    },
    "lcss": {
        "aeon": lambda count: aeon.lcss_pairwise_distance(channels[:count], epsilon=tolerance),
        "traj-dist-rs": rust(Metric.lcss(tolerance)),
    },
    "edr": {
        "aeon": lambda count: aeon.edr_pairwise_distance(channels[:count], epsilon=tolerance),
        "traj-dist-rs": rust(Metric.edr(tolerance)),
    },
    "frechet": {"traj-dist-rs": rust(Metric.discret_frechet())},
    "hausdorff": {"traj-dist-rs": rust(Metric.hausdorff()), "SciPy": scipy_hausdorff},
}

seconds, values = {}, {}
for measure, peers in CALLS.items():
    seconds[measure] = {}
    for peer, call in peers.items():
        if len(tracks) > 2:
            call(2)  # compiles
        times = []
        while len(times) < 2 or sum(times) < 0.2:
            start = time.process_time()
            values[measure] = call(len(tracks))
            times.append(time.process_time() - start)
        seconds[measure][peer] = min(times)
np.savez(target, **values)
print(json.dumps(seconds))
