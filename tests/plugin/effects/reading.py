from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

import trajlab.core as tl
from effects import Case, made


@cache
def _fixes(trips):
    tracks = tl.read(trips)
    points = tl.to_points(tracks.take(np.arange(0, len(tracks), 3))).iloc[::2]
    moments = points["time"].dt.tz_localize(None).dt.floor("s")
    # Every second trip runs backwards by the columns that are not the usual ones.
    way = np.where(pd.factorize(points["trajectory_id"])[0] % 2, -1, 1)
    return pd.DataFrame(
        {
            "trip_id": points["trajectory_id"],
            "time": moments,
            "longitude": points.geometry.x,
            "latitude": points.geometry.y,
            "cluster_id": points["cluster_id"],
            "stage": points["trajectory_id"] + (points["seq"] // 40).astype(str),
            "watch": 1_600_000_000 + 10 * way * points["seq"],
            "across": 1.1 * points.geometry.x + 8.76,
            "along": 1.1 * points.geometry.y - 4.18,
        }
    )


def table(name, change=lambda fixes: fixes, **options):
    """Some trips as a CSV file, with a second column that could serve for each role."""

    def write(data):
        path = Path(data["trips"]).with_name(f"{name}.csv")
        if not path.exists():
            change(_fixes(data["trips"])).to_csv(path, index=False, **options)
        return str(path)

    return {"INPUT": write}


def _partly_zoned(fixes):
    """The zone decides whether the later half of each trip comes before the earlier."""
    is_late = fixes["time"] > fixes.groupby("trip_id")["time"].transform("median")
    return fixes.assign(time=fixes["time"].astype(str) + np.where(is_late, "", "Z"))


def _in_two_seasons(fixes):
    """Summer time moves half of the trips against the others."""
    is_winter = pd.factorize(fixes["trip_id"])[0] % 2
    return fixes.assign(time=fixes["time"] + pd.to_timedelta(182 * is_winter, "D"))


def _in_metres(fixes):
    x, y = fixes["longitude"], fixes["latitude"]
    metres = {"x": 500_000 + 83_000 * (x + 87), "y": 111_000 * y}
    return fixes.drop(columns=["longitude", "latitude"]).assign(**metres)


PLAIN = table("plain")
BY_TIME_OF_DAY = table("seasons", _in_two_seasons) | {"TIME_WEIGHT": 3, "TIME_ORIGIN": "DAY"}
USUAL = {
    "sample": {},
    "import": {"INPUT": made("points")},
    "topoints": {"INPUT": made("gpx")},
    "resample": {"INPUT": made("raw")},
}
CASES = [
    Case("INPUT", PLAIN["INPUT"]),
    Case("FILES", lambda data: [data["gpx"]], given={"INPUT": None}),
    Case("FOLDER", made("folder"), given={"INPUT": None}),
    Case("ID_FIELD", "stage", given=PLAIN),
    Case("TIME_FIELD", "watch", given=PLAIN),
    Case("ORDER_FIELD", "watch", given=table("untimed", lambda fixes: fixes.drop(columns="time"))),
    Case("X_FIELD", "across", given=PLAIN | {"CRS": "EPSG:4326"}),
    Case("Y_FIELD", "along", given=PLAIN | {"CRS": "EPSG:4326"}),
    Case("TIME_FORMAT", "%S.%M.%H %d %Y %m", given=table("odd", date_format="%S.%M.%H %d %Y %m")),
    Case("TIME_ZONE", "Asia/Tokyo", given=table("zoned", _partly_zoned)),
    Case("LOCAL_ZONE", "Asia/Tokyo"),
    Case("LOCAL_ZONE", "Asia/Tokyo", only="distances align evaluate sweep", given=BY_TIME_OF_DAY),
    Case("ENCODING", "cp500", given=table("ebcdic", encoding="cp500")),
    Case("CRS", "EPSG:32616", given=table("metres", _in_metres)),
    Case("SPACING", 500, only="resample"),
    Case("INTERVAL", 60, only="resample"),
]
