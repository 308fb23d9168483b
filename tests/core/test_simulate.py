import numpy as np
import pytest
import shapely

from trajlab.core.errors import InputError
from trajlab.core.io.files import read
from trajlab.core.simulation.city import simulate_city, simulate_short_trips


def off_path(simulation):
    paths, tracks = simulation.paths, simulation.tracks
    lines = shapely.linestrings(paths.x, paths.y, indices=paths.owner)
    return shapely.distance(shapely.points(tracks.x, tracks.y), lines[tracks.owner])


def test_a_seed_gives_the_same_city_and_another_seed_another():
    first, again, other = (simulate_city(10, 3, seed=seed).tracks for seed in (4, 4, 5))
    np.testing.assert_array_equal(first.x, again.x)
    assert not np.array_equal(first.x[:10], other.x[:10])


def test_the_default_city_has_routes_of_unequal_popularity_a_return_and_one_offs():
    city = simulate_city()
    sizes = np.bincount(city.route + 1)
    assert len(sizes) == 11 and sizes.min() >= 10 and sizes.max() > 3 * sizes.min()
    there, back = (city.paths.points(np.argmax(city.route == route)) for route in (0, 1))
    np.testing.assert_allclose(there, back[::-1])
    assert set(city.mode) == {"walk", "ride", "drive"}


def test_trips_stay_west_of_the_lake():
    lon, lat = simulate_city(400, 60, seed=2).paths.coordinates()
    assert lon.max() < -87.64 and lat.max() < 41.96


def test_the_truth_describes_the_fixes():
    city = simulate_city(40, seed=3, spikes=0.02)
    off = off_path(city)
    assert off[~city.spike].max() < 50 < np.median(off[city.spike])
    assert np.all(np.diff(city.tracks.t)[np.diff(city.tracks.owner) == 0] > 0)
    inside = np.zeros(len(off), bool)
    for name, start, end in city.stops.itertuples(index=False):
        mine = city.tracks.ids[city.tracks.owner] == name
        during = mine & (city.tracks.t > start) & (city.tracks.t < end)
        assert np.ptp(city.tracks.x[during & ~city.spike]) < 70
        inside |= during
    np.testing.assert_array_equal(inside, city.stopped)


def test_gpx_files_read_back_as_the_same_trips(tmp_path):
    city = simulate_city(5, 2)
    city.write_gpx(tmp_path)
    tracks = read(tmp_path)
    np.testing.assert_array_equal(tracks.t, city.tracks.t)
    np.testing.assert_allclose(tracks.coordinates(), city.tracks.coordinates(), atol=1e-7, rtol=0)


def test_short_trips_follow_their_routes_within_the_extent():
    trips = simulate_short_trips(300, 7, one_offs=0.2, extent=3000)
    assert trips.tracks.counts.mean() == pytest.approx(40, abs=1)
    assert set(trips.route) == set(range(-1, 7)) and np.mean(trips.route < 0) == 0.2
    assert off_path(trips).max() < 50 and np.ptp(trips.tracks.x) < 3100


def test_more_routes_than_fit_are_refused():
    with pytest.raises(InputError, match="no room"):
        simulate_short_trips(10, 5000, extent=100)
