import pandas as pd
import pytest
from public_data import shared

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
