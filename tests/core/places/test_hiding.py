import numpy as np
import pytest
import shapely
from made_streets import START, fixes, on_earth, plane, roads, trip

import trajlab.core as tl

HOME = (0, 0)


def runs(count=24, home=HOME, seed=0):
    """From home in every direction, each to a place of its own."""
    angles = np.arange(count) * 2 * np.pi / count
    ends = np.column_stack((np.cos(angles), np.sin(angles))) * 2000 + home
    return [
        trip(home, end, speed=3, seed=seed + n, start=START + 86_400 * n)
        for n, end in enumerate(ends)
    ]


def from_home(tracks, home=HOME):
    return np.hypot(tracks.x - home[0], tracks.y - home[1])


def fitted_centre(tracks):
    x, y = tracks.x[tracks.offsets[:-1]], tracks.y[tracks.offsets[:-1]]
    return np.linalg.lstsq(np.column_stack((2 * x, 2 * y, x * 0 + 1)), x * x + y * y, rcond=None)[
        0
    ][:2]


def test_the_frequent_end_is_hidden_and_the_rest_kept():
    given = tl.Tracks.from_arrays(runs())
    hidden = tl.hide(given)
    assert hidden.places == 1 and len(hidden.tracks) == 24
    assert from_home(hidden.tracks).min() > 200
    assert set(given.x[from_home(given) > 610]) <= set(hidden.tracks.x) <= set(given.x)
    assert from_home(tl.hide(given, radius=500).tracks).min() > 500


def test_the_cut_does_not_point_to_its_centre():
    centres = np.array([fitted_centre(tl.hide(runs(seed=100 * n)).tracks) for n in range(12)])
    assert np.hypot(*centres.T).min() > 60 and centres.std(axis=0).min() > 50


def test_the_cut_stays_where_it_is_when_trips_are_added():
    later = [each + np.array([0, 0, 9e6]) for each in runs(seed=50)]
    first, second = (fitted_centre(tl.hide(each).tracks) for each in (runs(), later + runs()))
    assert np.hypot(*(first - second)) < 5


def test_a_given_point_is_cut_off_centre_too():
    hidden = tl.hide(runs(), shapely.Point(HOME)).tracks
    assert from_home(hidden).min() > 200 and np.hypot(*fitted_centre(hidden)) > 60


def test_a_single_trip_loses_both_ends():
    hidden = tl.hide(runs(1)).tracks
    assert hidden.x.min() > 200 and hidden.x.max() < 1800


def test_the_nights_of_a_continuous_log_are_found():
    legs = [trip((-5000, 0), HOME)]
    for day in range(1, 4):
        legs.append(trip(HOME, (0, 1500 * day), (900, 900), HOME, start=START + 86_400 * day))
    legs.append(trip(HOME, (5000, 0), start=START + 86_400 * 5))
    assert from_home(tl.hide([np.vstack(legs)]).tracks).min() > 200


def test_each_mover_has_places_of_their_own():
    other = (0, 9000)
    passing = trip((-1500, 0), (1500, 0))
    given = tl.Tracks.from_arrays([*runs(), *runs(1, other), passing])
    hidden = tl.hide(given.with_columns(mover_id=["a"] * 24 + ["b", "c"])).tracks
    assert from_home(hidden, other).min() > 200
    assert from_home(hidden[hidden.table["mover_id"] == "c"]).min() < 20


@pytest.mark.parametrize("every", [1, 40])
def test_a_polygon_is_cut_as_drawn_even_between_two_fixes(every):
    zone = shapely.box(-90, -50, 90, 50)
    layer = roads({"clinic": zone}).set_crs(plane(11, 48)).to_crs(3857)
    hidden = tl.hide(on_earth([trip((-2200, 0), (2200, 0), every=every)]), layer)
    lines = hidden.to_geodataframe().to_crs(plane(11, 48))
    assert len(lines) == 2 and not lines.intersects(zone).any()
    assert lines.distance(zone).max() < 10 * every + 5


def test_filled_points_that_lead_into_the_cut_go():
    whole = trip(HOME, (3000, 0))
    filled = tl.fill_gaps([whole[(whole[:, 0] < 50) | (whole[:, 0] > 1000)]]).tracks
    assert tl.hide(filled, shapely.Point(HOME)).tracks.x.min() > 990


def test_wild_fixes_from_within_the_place_go():
    whole = trip(HOME, (3000, 0))
    whole[[2, 5], 1] = 900, -900
    assert np.abs(tl.hide([whole], shapely.Point(HOME)).tracks.y).max() < 20


def test_no_value_tells_what_was_cut():
    points = fixes(runs(4), trip_id=[f"From 12 Elm Street {n}" for n in range(4)], total=[2000] * 4)
    points = points.assign(odometer=points.groupby("trip_id").cumcount() * 6.0)
    hidden = tl.hide(points)
    for layer in ("trajectories", "points"):
        text = hidden.to_geodataframe(layer).to_csv()
        assert not any(word in text for word in ("Elm", "odometer", "total"))
    source = hidden.tracks.source
    assert len(source.x) == len(hidden.tracks.x) and source.attributes.empty

    kept = tl.hide(points, keep_fields=["trajectory_id", "odometer"]).to_geodataframe("points")
    assert kept["trajectory_id"][0] == "From 12 Elm Street 0" and kept["odometer"][0] > 190


def test_a_stopwatch_starts_again():
    assert tl.hide([trip(HOME, (3000, 0), start=0)], shapely.Point(HOME)).tracks.t[0] == 0


def test_zones_that_cut_nothing_or_everything_get_a_message(caplog):
    tl.hide(runs(1), shapely.Point(9000, 9000))
    assert "No point was cut out" in caplog.text
    with pytest.raises(tl.InputError, match="Everything lies within"):
        tl.hide(runs(1), radius=5000)


def test_a_rare_place_is_hidden_only_where_it_may_be_another_movers_home():
    other = (0, 90_000)
    given = tl.Tracks.from_arrays([each[::10] for each in runs(70) + runs(3, other)])
    assert from_home(tl.hide(given).tracks, other).min() > 200
    assert from_home(tl.hide(given.with_columns(mover_id="a")).tracks, other).min() < 20
