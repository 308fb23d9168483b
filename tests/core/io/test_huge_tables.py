"""A table that is read in parts gives what it does when read whole."""

import mmap

import geopandas
import numpy as np
import pandas as pd
import pytest
from parted_jobs import in_parts
from public_data import shared

from trajlab import core as tl
from trajlab.core import columns
from trajlab.core.errors import Cancelled, LimitError
from trajlab.core.io.folders import runs
from trajlab.core.progress import Progress


def fleet(vehicles=20, fixes=400):
    """In order of time, over the 11th to the 14th of a month."""
    step, vehicle = np.divmod(np.arange(vehicles * fixes), vehicles)
    return pd.DataFrame(
        {
            "vehicle_id": [f"{number:03}" for number in vehicle],
            "time": pd.Timestamp("2024-03-11") + pd.to_timedelta(700 * step + vehicle, "s"),
            "lon": 8 + vehicle / 10 + step / 1000,
            "lat": 47 + step / 2000,
            "speed": (step % 7) + 0.5,
            "load": pd.array(np.where(step % 5, step, None), "Int64"),
            "state": np.where(step % 3, "free", np.char.add("hired ", vehicle.astype(str))),
            "depot": np.where(vehicle % 2, "north", "south"),
        }
    )


def assert_same_in_parts(path, caplog, rows=1000, **reading):
    with caplog.at_level("INFO", "trajlab"):
        whole, log = tl.read(path, **reading), sorted(caplog.messages)
        caplog.clear()
        with in_parts(rows) as parts:
            parted = tl.read(path, **reading)
    assert len(parts) > 1
    assert sorted(caplog.messages) == log
    for layer in whole.layers():
        ours, theirs = parted.features(layer), whole.features(layer)
        pd.testing.assert_frame_equal(ours.attributes, theirs.attributes)
        assert ours.wkb.equals(theirs.wkb)
    return parted


def with_bad_times(table):
    return table.assign(time=table["time"].astype(str).mask(table.index % 301 == 5, "soon"))


CHANGES = {
    "in order of time": lambda table: table,
    "by vehicle": lambda table: table.sort_values(["vehicle_id", "time"]),
    "newest first": lambda table: table[::-1],
    "dates that only the last rows make clear": lambda table: table.assign(
        time=table["time"].dt.strftime("%d/%m/%Y %H:%M:%S")
    ),
    "trips that vehicles number alike": lambda table: table.assign(trip_id=table.index // 2000),
    "a collar for an unnamed animal": lambda table: table.drop(columns="vehicle_id").assign(
        animal_id=table["vehicle_id"].mask(table.index % 20 < 4, "N/A"),
        collar_id="c" + table["vehicle_id"],
    ),
    "times that cannot be read": with_bad_times,
    "a second column of times": lambda table: table.assign(received=table["time"].dt.ceil("h")),
    "codes that are numbers for some": lambda table: table.assign(
        zone=np.where(table.index % 20 == 19, "1.10a", "1.10")
    ),
    "vehicles with no position": lambda table: table.assign(
        lon=table["lon"].mask(table.index % 20 < 6)
    ),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_csv_file(change, tmp_path, caplog):
    CHANGES[change](fleet()).to_csv(tmp_path / "fleet.csv", index=False)
    assert_same_in_parts(tmp_path / "fleet.csv", caplog)


@pytest.mark.parametrize("name", ["table.parquet", "points.parquet", "points.gpkg"])
def test_other_formats(name, tmp_path, caplog):
    table = fleet()
    if name.startswith("points"):
        shapes = geopandas.points_from_xy(table.pop("lon"), table.pop("lat"), crs=4326)
        table = geopandas.GeoDataFrame(table, geometry=shapes)
    (table.to_file if name.endswith("gpkg") else table.to_parquet)(tmp_path / name)
    assert_same_in_parts(tmp_path / name, caplog)


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("tables/chicago-shuttles.csv", 30_000),
        ("tables/movebank-oystercatchers.csv", 1000),
        ("tables/liverpool-bus.csv", 500),
        ("tables/phone-days.csv.gz", 50_000),
        ("labelled/austin-buses.csv.gz", 10_000),
    ],
)
def test_public_tables(name, rows, caplog):
    reading = {"crs": "EPSG:32616"} if "chicago" in name else {}
    assert_same_in_parts(shared(f"data/{name}"), caplog, rows, **reading)


def test_the_values_of_single_points_lie_on_disk(tmp_path):
    def is_on_disk(array):
        while isinstance(array.base, np.ndarray):
            array = array.base
        return isinstance(getattr(array.base, "obj", None), mmap.mmap)

    fleet().to_csv(tmp_path / "fleet.csv", index=False)
    with in_parts():
        own = tl.read(tmp_path / "fleet.csv").source.attributes
    arrays = own["speed"].to_numpy(), own["load"].array._data, own["state"].array.codes
    assert all(map(is_on_disk, arrays))


def test_a_table_of_one_trajectory_is_read_whole(tmp_path):
    fleet(1, 5000).drop(columns="vehicle_id").to_csv(tmp_path / "one.csv", index=False)
    with in_parts() as parts:
        assert tl.read(tmp_path / "one.csv").counts.tolist() == [5000]
    assert not parts


def test_progress_rises_and_cancel_is_heard_at_each_stage(tmp_path):
    fleet().to_csv(tmp_path / "fleet.csv", index=False)
    fractions = []
    with in_parts():
        tl.read(tmp_path / "fleet.csv", progress=Progress(fractions.append))
    assert fractions == sorted(fractions)

    def cancel(done):
        if done > 0:
            raise Cancelled

    with in_parts(), pytest.raises(Cancelled):
        tl.read(tmp_path / "fleet.csv", progress=Progress(cancel))


def test_a_full_disk_stops_the_job_and_does_not_skip_the_table(tmp_path, monkeypatch):
    fleet().to_csv(tmp_path / "long.csv", index=False)
    fleet(1, 10).to_csv(tmp_path / "short.csv", index=False)
    monkeypatch.setattr(columns.tempfile, "tempdir", str(tmp_path / "gone"))
    monkeypatch.setattr(runs, "SMALL_FILE", 0)  # or the two would be read as one
    with in_parts(), pytest.raises(LimitError, match="TMPDIR"):
        tl.read(tmp_path)
