"""A folder of GeoLife's shape, which may not itself be passed on: real logs and simulated trips."""

from collections.abc import Iterator
from itertools import cycle, pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..core.simulation.city import simulate_city
from .harness import DATA

FILES, PEOPLE = 18_667, 182
REAL_EVERY = 4  # files
REAL_FIXES = 1_700  # in a file, at most
DAY, START = 86_400, 1_200_000_000
HEAD = (
    "Geolife trajectory\r\nWGS 84\r\nAltitude is in Feet\r\nReserved 3\r\n"
    "0,2,255,My Track,0,0,2,8421376\r\n0\r\n"
)

Log = np.ndarray  # rows of longitude, latitude and time


def real_logs() -> list[Log]:
    """Stretches of phones' days and of drives."""
    logs = []
    for name in ("tables/phone-days", "roads/drives-tracks", "labelled/mobilitynet-legs"):
        frame = pd.read_csv(DATA / f"{name}.csv.gz")
        for _, own in frame.groupby(frame.columns[0]):
            fixes = own[["lon", "lat", "time"]].to_numpy(np.float64)
            logs += np.array_split(fixes, len(fixes) // REAL_FIXES + 1)
    return [log for log in logs if len(log) > REAL_FIXES / 2]


def logs(count: int) -> Iterator[Log]:
    """Most hold two simulated trips. The rest are real, and moved to some place in the city."""
    random, real = np.random.default_rng(0), cycle(real_logs())
    routes = max(count // 60, 3)
    city = simulate_city(2 * count, routes, one_offs=0.45, intervals=(1, 2, *[5] * 5), seed=608)
    fixes = np.column_stack((*city.tracks.coordinates(), city.tracks.t))
    trips = (fixes[start:end] for start, end in pairwise(city.tracks.offsets))
    for number in range(count):
        if number % REAL_EVERY:
            first, second = next(trips), next(trips)
            second[:, 2] += first[-1, 2] + 7200 - second[0, 2]
            yield np.vstack((first, second))
        else:
            log, place = next(real), fixes[random.integers(len(fixes)), :2]
            squeeze = np.cos(np.radians(log[0, 1])) / np.cos(np.radians(place[1]))
            yield np.column_stack(((log[:, :2] - log[0, :2]) * [squeeze, 1] + place, log[:, 2]))


def write_geolife(folder: Path, size: float) -> int:
    """`size` 1 is all of GeoLife. Gives the number of fixes."""
    total = 0
    for number, log in enumerate(logs(round(FILES * size))):
        day, person = divmod(number, PEOPLE)
        seconds = np.rint(log[:, 2] - log[0, 2]).astype(np.int64) + START + day * DAY + person
        times = pa.array(seconds.astype("datetime64[s]")).cast(pa.string())
        numbers = log[:, 1].round(6), log[:, 0].round(6), 0 * seconds, 150 + seconds % 40
        columns = [*numbers, (seconds / DAY + 25_569).round(10)]
        cells = [pa.array(column).cast(pa.string()) for column in columns]
        rows = pc.binary_join_element_wise(*cells, pc.replace_substring(times, " ", ","), ",")
        path = folder / f"{person:03}" / "Trajectory" / f"{seconds[0]}.plt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes((HEAD + "\r\n".join(rows.to_pylist()) + "\r\n").encode())
        total += len(log)
    return total
