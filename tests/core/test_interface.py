"""The Python interface explains itself, and refuses what it cannot use."""

import inspect
import re
from dataclasses import fields

import geopandas
import matplotlib
import numpy as np
import pytest

import trajlab.core as tl
from trajlab.core.cleaning.settings import Cleaning, CleaningOptions
from trajlab.core.io.settings import Reading, ReadingOptions
from trajlab.core.similarity.settings import Comparison, Computing, SimilarityOptions

matplotlib.use("agg")
PUBLIC = {name: getattr(tl, name) for name in tl.__all__}
JOBS = {name: job for name, job in PUBLIC.items() if inspect.isfunction(job)}
JOBS |= {"Comparer": tl.Comparer.__init__, "SearchIndex": tl.SearchIndex.__init__}


@pytest.fixture(scope="module")
def trips():
    return tl.simulate_city(24, 2, seed=3, intervals=(10,), stops=2).tracks


@pytest.mark.parametrize("name", JOBS)
def test_every_setting_is_in_the_signature_and_the_docstring(name):
    parameters = inspect.signature(JOBS[name]).parameters.values()
    assert not [each for each in parameters if each.kind is each.VAR_KEYWORD]
    settings = [each.name for each in parameters if each.kind is each.KEYWORD_ONLY]
    assert not [each for each in settings if not re.search(rf"\b{each}\b", JOBS[name].__doc__)]


@pytest.mark.parametrize(
    ("options", "settings"),
    [
        (ReadingOptions, [Reading]),
        (CleaningOptions, [Cleaning]),
        (SimilarityOptions, [Comparison, Computing]),
    ],
)
def test_type_checkers_know_every_setting(options, settings):
    assert options.__annotations__ == {each.name: each.type for s in settings for each in fields(s)}


@pytest.mark.parametrize(
    ("job", "wrong", "error"),
    [
        ("fill_gaps", {"min_points": 3}, TypeError),
        ("find_routes", {"min_sise": 3}, TypeError),
        ("find_routes", {"sigma": 3}, TypeError),
        ("find_routes", {"measure": "euclid"}, tl.InputError),
    ],
)
def test_a_wrong_setting_is_refused_before_any_reading(job, wrong, error):
    with pytest.raises(error, match=f"(?i){next(iter(wrong))}"):
        JOBS[job]("no such folder", **wrong)


def test_a_job_takes_a_path_or_a_geodataframe(trips, tmp_path):
    trips.to_file(tmp_path / "trips.gpkg")
    expected = tl.clean(trips).tracks.counts.tolist()
    for given in tmp_path / "trips.gpkg", [str(tmp_path / "trips.gpkg")], tl.to_points(trips):
        assert tl.clean(given).tracks.counts.tolist() == expected


RESULTS = {
    "resample": tl.resample,
    "clean": tl.clean,
    "find_routes": tl.find_routes,
    "dbscan": tl.dbscan,
    "assign": lambda trips: tl.assign(trips, trips[:2]),
    "search": lambda trips: tl.search(trips, trips[0]),
    "align": lambda trips: tl.align(trips[1], trips[0]),
    "hotspots": lambda trips: tl.hotspots(tl.clean(trips).stops, trips.crs, eps=500, min_size=2),
}


@pytest.mark.parametrize("job", RESULTS)
def test_a_result_has_a_short_repr_a_frame_a_file_and_a_plot(trips, tmp_path, job):
    result = RESULTS[job](trips)
    assert re.fullmatch(r"<\w+: .{5,100}>", repr(result))
    frame = result.to_geodataframe()
    assert frame.crs == trips.crs
    result.to_file(tmp_path / "result.gpkg")
    saved = geopandas.read_file(tmp_path / "result.gpkg")
    assert len(saved) == len(frame) > 0
    np.testing.assert_allclose(saved.total_bounds, frame.total_bounds)
    axes = result.plot()
    np.testing.assert_allclose(axes.dataLim.extents, frame.total_bounds)
    matplotlib.pyplot.close(axes.figure)


def test_a_layer_that_a_result_lacks_is_named(trips):
    with pytest.raises(tl.InputError, match="only trajectories, points"):
        trips.to_geodataframe("stops")
