"""Small recordings with the faults of real ones, and the real ones that have them."""

import json

import numpy as np
import pytest
from public_data import SHARED, shared

from trajlab.core.cleaning.pipeline import clean
from trajlab.core.io.files import read
from trajlab.core.model.travel import travel_fields

CASES = [
    "eight_km_underground",
    "far_fixes_between_two_silences",
    "jitter_inflates_a_walk",
    "position_frozen_while_driving",
    "ship_swinging_at_anchor",
    "two_devices_alternate_under_one_id",
    "tracker_keeps_returning_to_one_stale_position",
]


@pytest.mark.parametrize("case", CASES)
def test_a_case_comes_out_right(case):
    cleaned = clean(shared(f"cases/{case}.csv"))
    found = {
        "trajectories": len(cleaned.tracks),
        "stops": len(cleaned.stops),
        "length_m": cleaned.tracks.lengths().sum(),
        "travelled_m": travel_fields(cleaned.tracks)["travelled_m"].sum(),
    }
    expected = json.loads((SHARED / "cases/expected.json").read_text("utf-8"))
    for name, right in expected[f"{case}.csv"]["right"].items():
        assert np.min(right) <= found[name] <= np.max(right), name


def invented(trips):
    return travel_fields(trips)["interpolated_m"] / trips.lengths()


def test_phones_carried_day_and_night_give_real_trips_and_no_scraps():
    trips = clean(shared("data/tables/phone-days.csv.gz")).tracks
    assert np.count_nonzero(trips.lengths() > 2000) == 11 and len(trips) <= 13
    assert trips.extents().min() > 100 and trips.counts.min() > 5
    assert (trips.lengths() / (trips.end_times - trips.start_times)).max() < 40
    assert (trips.lengths() / trips.extents()).max() < 10
    assert invented(trips).max() < 0.5


def test_phones_legs_keep_their_good_fixes_and_none_is_mostly_invented():
    legs = read(shared("data/labelled/mobilitynet-legs.csv.gz"), id_field="track_id")
    cleaned = clean(legs)
    trips, accuracy = cleaned.tracks, legs.source.attributes["accuracy"].to_numpy()
    assert invented(trips).max() <= 0.5 and len(trips) < 1.05 * len(legs)
    kept = np.isin(np.arange(len(accuracy)), trips.row)
    assert kept[accuracy <= 30].mean() > 0.95 and kept[accuracy > 1000].mean() < 0.25


def test_buses_at_a_fix_every_two_minutes_keep_their_corners():
    cleaned = clean(read(shared("data/labelled/austin-buses.csv.gz"), id_field="track_id"))
    assert np.count_nonzero(cleaned.removed["reason"] == "spike") <= 3
