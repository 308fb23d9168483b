from collections import Counter
from itertools import product

import numpy as np
import pytest
from public_data import shared

from trajlab.benchmarks.cleaning_scores import fill_errors, scores, tally
from trajlab.core.cleaning.pipeline import clean
from trajlab.core.cleaning.raw import Raw
from trajlab.core.io.files import read
from trajlab.core.simulation.city import MODES, simulate_city


@pytest.mark.parametrize("drift", [0, 0.9])
@pytest.mark.parametrize("mode", MODES)
def test_defaults_find_stops_and_spikes_and_spare_good_fixes(mode, drift):
    total = Counter()
    for seed, (interval, noise) in enumerate(product((1, 5, 15, 30), (1, 5, 10)), 9000):
        settings = {"modes": [mode], "intervals": [interval], "noise": [noise], "drift": drift}
        total += tally(simulate_city(30, 3, seed=seed, spikes=0.01, **settings))
    f1, spikes_removed, good_removed = scores(total)
    assert f1 >= 0.95 and spikes_removed >= 0.99 and good_removed < 0.005


@pytest.mark.parametrize("minutes", [1, 5, 30])
@pytest.mark.parametrize("mode", MODES)
def test_sparse_data_keeps_its_distance(mode, minutes):
    settings = {"modes": [mode], "intervals": [60 * minutes], "scale": 4 * minutes}
    trips = simulate_city(30, 3, seed=9100, spikes=0, **settings)
    cleaned = clean(trips.tracks).tracks
    assert len(cleaned) == 30
    assert np.all(cleaned.lengths() > 0.95 * trips.paths.lengths())


@pytest.fixture(scope="module")
def shuttles():
    return read(shared("data/tables/chicago-shuttles.csv"), crs="EPSG:32616")


@pytest.mark.parametrize("hidden", [6, 24])
def test_the_default_fill_lands_closest_on_real_trips(shuttles, hidden):
    errors = fill_errors(shuttles, hidden).mean()
    assert errors["headings"] < 0.6 * errors["straight"]


def test_the_tidy_shuttle_trips_stay_whole(shuttles):
    cleaned = clean(shuttles)
    assert len(cleaned.tracks) == len(shuttles) and cleaned.points_removed < 100


def test_buses_keep_their_trips_and_their_distance():
    buses = read(shared("data/tables/liverpool-bus.csv"), id_field="trip_id")
    cleaned = clean(buses)
    assert cleaned.tracks.ids.tolist() == buses.ids.tolist()
    assert cleaned.tracks.lengths().sum() > 0.99 * buses.lengths().sum()
    assert (cleaned.removed["reason"] == "spike").sum() < 0.005 * cleaned.points_in


def test_birds_keep_their_flights_and_rest_at_stops():
    birds = read(shared("data/tables/movebank-oystercatchers.csv"))
    cleaned = clean(birds)
    sound = Raw.of(birds, 0, len(birds), None).errors <= 100
    flights = birds.row[(birds.steps() > 100) & sound & np.roll(sound, 1)]
    assert np.isin(flights, cleaned.tracks.row).mean() > 0.99
    assert cleaned.stops["duration_s"].max() > 3 * 3600
