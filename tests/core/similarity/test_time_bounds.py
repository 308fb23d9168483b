"""Searches by time of day, or by the calendar, skip the trips made at other times."""

import numpy as np
import pytest
from scipy.spatial.distance import squareform

import trajlab.core as tl


def departures(span):
    """Trips on one road, which only their times tell apart."""
    rng = np.random.default_rng(0)
    along = np.linspace(0, 1, 20)
    trips = [
        np.column_stack((3000 * along, rng.normal(0, 5, 20), start + along * rng.uniform(200, 600)))
        for start in 1.7e9 + rng.uniform(0, span, 600)
    ]
    return tl.Tracks.from_arrays(trips)


@pytest.mark.parametrize("match", ["directed", "either_way"])
@pytest.mark.parametrize("origin", ["day", "absolute"])
def test_the_search_is_exact_and_measures_few_pairs(origin, match):
    comparer = tl.Comparer(departures(5 * 86_400), time_weight=1, time_origin=origin, match=match)
    square = squareform(comparer.matrix()) + np.diag(np.full(600, np.inf))
    measured, distances = [], comparer.measure.distances
    comparer.measure.distances = lambda block: measured.append(len(block.a)) or distances(block)
    _, nearest = comparer.nearest(np.arange(600), None, 3)
    np.testing.assert_array_equal(nearest, np.sort(square, axis=1)[:, :3])
    assert sum(measured) < square.size / 5
