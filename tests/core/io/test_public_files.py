import pandas as pd
import pytest
from public_data import shared
from recordings import iso

from trajlab.core.errors import InputError
from trajlab.core.io.files import read


def test_every_gpx_file_gives_its_points_or_the_cause():
    for file in pd.read_csv(shared("data/gpx/INDEX.csv")).fillna({"flags": ""}).itertuples():
        path = shared(f"data/gpx/{file.file}")
        if max(file.trkpt, file.rtept) < 2 and "xml_error" not in file.flags:
            with pytest.raises(InputError, match=r"only waypoints|no points|single point"):
                read(path)
        elif "xml_error" in file.flags:
            assert len(read(path).x) == path.read_text().count("<trkpt")
        else:
            unusable = ("bad_latlon" in file.flags) + (file.trkpt == 1)
            assert len(read(path).x) == file.trkpt + file.rtept - unusable, file.file


@pytest.mark.parametrize(
    ("name", "crs", "trajectories", "points"),
    [
        ("chicago-shuttles", "EPSG:32616", 889, 118_360),
        ("liverpool-bus", None, 16, 1533),
        ("movebank-oystercatchers", None, 2, 5263 - 4),
    ],
)
def test_every_table_is_read_without_naming_its_columns(name, crs, trajectories, points):
    tracks = read(shared(f"data/tables/{name}.csv"), crs=crs)
    assert (len(tracks), len(tracks.x)) == (trajectories, points)
    assert tracks.timed.all()


# Positions, and the sum of their latitudes, as fitdecode 0.11 reads them.
FIT = {
    "2019-02-17-062644-ELEMNT-297E-195-0": (13348, 416577.208),
    "activity-large-fenxi2-multisport": (24235, 1429247.251),
    "activity-small-fenix2-run": (2809, 165611.598),
    "developer-types-sample": (3424, 132689.611),
    "elemnt-bolt-no-application-id-inside-developer-data-id": (131, 6533.319),
    "garmin-edge-500-activity": (10677, 467991.186),
    "garmin-edge-820-bike": (15, 561.249),
    "garmin-fenix-5-bike": (19, 710.848),
    "garmin-fenix-5-run": (21, 802.815),
    "garmin-fenix-5-walk": (17, 649.915),
    "null_compressed_speed_dist": (1808, 93112.364),
}


def test_every_fit_file_gives_the_positions_that_fitdecode_finds():
    for path in shared("data/devices/fit").glob("*.fit"):
        if path.stem in FIT:
            latitudes = read(path).coordinates()[1]
            assert (len(latitudes), round(latitudes.sum(), 3)) == FIT[path.stem], path.name
        else:
            with pytest.raises(InputError, match="no positions"):
                read(path)


@pytest.mark.parametrize(
    ("name", "trajectories", "points", "start"),
    [
        ("collars/lotek.CSV", 4, 14, "2018-10-01T07:00:28Z"),
        ("collars/lotek_2.csv", 1, 11, "2015-12-09T17:30:38Z"),
        ("collars/lotek_3.csv", 1, 13, "2017-12-19T08:01:00Z"),
        ("collars/lotek_from_collar.csv", 1, 13, "2017-12-19T08:01:00Z"),
        ("collars/telonics.csv", 1, 5, "2018-07-18T18:01:18Z"),
        ("collars/telonics_2.csv", 1, 5, "2018-07-18T18:01:18Z"),
        ("collars/vectronics.csv", 1, 21, "2018-01-15T04:01:01Z"),
        ("collars/vectronics_2.csv", 1, 36, "2016-07-12T09:49:23Z"),
        ("tcx/cross-country-skiing_activity_1.tcx", 1, 486, "2020-12-26T15:14:21Z"),
        ("tcx/sup_activity_1.tcx", 1, 111, "2022-07-16T16:08:25Z"),
    ],
)
def test_every_collar_and_tcx_file_needs_no_settings(name, trajectories, points, start):
    tracks = read(shared(f"data/devices/{name}"))
    assert (len(tracks), len(tracks.x), iso(tracks.t.min())) == (trajectories, points, start)
