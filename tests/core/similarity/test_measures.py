import json
from itertools import combinations

import numpy as np
import pytest
import reference_measures as reference
from hypothesis import given
from hypothesis import strategies as st
from made_tracks import PLAIN, VARIED, each, line, traffic, wander
from public_data import shared
from scipy.spatial.distance import squareform

from trajlab.core.errors import InputError
from trajlab.core.similarity import comparer
from trajlab.core.similarity.distances import distances
from trajlab.core.similarity.engine import workers
from trajlab.core.similarity.matrix import distance_matrix
from trajlab.core.similarity.measures import hausdorff


@pytest.fixture(params=["single", "double"])
def precision(request, monkeypatch):
    monkeypatch.setattr(comparer, "FEW_POINTS", 0 if request.param == "single" else np.inf)


@pytest.fixture
def single(monkeypatch):
    monkeypatch.setattr(comparer, "FEW_POINTS", 0)


def check(tracks, **settings):
    expected = [reference.distance(a, b, **settings) for a, b in combinations(tracks, 2)]
    assert distance_matrix(tracks, **settings) == pytest.approx(expected, rel=2e-5, abs=1e-6)


def test_known_values(precision):
    for case in json.loads(shared("known-values.json").read_text()):
        known = [
            (case["dtw"]["raw"], {"measure": "dtw", "raw": True}),
            (case["dtw"]["metres"], {"measure": "dtw"}),
            (case["lcss_35m"], {"measure": "lcss", "tolerance": 35}),
            (case["edr_35m"], {"measure": "edr", "tolerance": 35}),
            (case["frechet"], {"measure": "frechet"}),
            (case["hausdorff"], {"measure": "hausdorff"}),
        ]
        for sdtw in case["sdtw"]:
            weights = {name: sdtw[name] for name in ("omega", "time_weight")}
            known += [(sdtw["raw"], {"raw": True, **weights}), (sdtw["metres"], weights)]
        for value, settings in known:
            found = distance_matrix([case["a"], case["b"]], **settings)
            assert found == pytest.approx([value], rel=1e-6, abs=1e-6), (case["name"], settings)


@each(VARIED)
def test_matches_the_reference(settings, precision):
    rng = np.random.default_rng(1)
    standing = np.array([[5.0, 5, 0], [5, 5, 4], [5, 5, 9]])
    check([standing, *(wander(rng, count) for count in (1, 1, 2, 3, 9, 18))], **settings)


def test_hausdorff_is_exact_where_it_skips_points(monkeypatch):
    monkeypatch.setattr(hausdorff, "MOST_CELLS", 0)
    rng = np.random.default_rng(5)
    path, parked = wander(rng, 70), np.zeros((9, 3))
    leaping = path + 900 * (np.arange(70) % 23 == 0)[:, None]
    tracks = [path, path[::-1], path[:40] + 1, leaping, parked, wander(rng, 1), wander(rng, 90)]
    check(tracks, measure="hausdorff")


@each([*PLAIN, {"raw": True}, {"time_weight": 1}, {"match": "same_ground"}])
def test_a_pair_cut_into_strips_equals_a_pair_in_one_lane(settings, single):
    rng = np.random.default_rng(2)
    for counts in (150, 97), (3, 200), (200, 3), (17, 33):
        pair = [wander(rng, count) for count in counts]
        alone = distance_matrix(pair, **settings)[0]
        assert squareform(distance_matrix(pair * 20, **settings))[0, 1::2].tolist() == [alone] * 20


@each(VARIED)
def test_order_and_threads_change_no_bit(settings, monkeypatch):
    tracks = traffic(70)
    order = np.random.default_rng(3).permutation(len(tracks))
    square = squareform(distance_matrix(tracks, threads=1, **settings))
    monkeypatch.setattr(workers, "BLOCK_CELLS", 400_000)
    monkeypatch.setattr(workers, "FEWEST_CELLS", 0)
    monkeypatch.setattr(workers, "TILE_SIDE", 32)
    shuffled = squareform(distance_matrix([tracks[i] for i in order], threads=3, **settings))
    assert np.array_equal(shuffled, square[np.ix_(order, order)])


places = st.lists(st.tuples(*[st.integers(-300, 300)] * 2), min_size=1, max_size=12)


@each(PLAIN)
@given(a=places, b=places, turn=st.floats(0, 7), east=st.floats(-2e7, 2e7))
def test_symmetry_identity_shifts_and_rotations(settings, a, b, turn, east):
    settings = {**settings, "tolerance": 35.1}  # no two whole metres are this far apart
    ab, aa, ba = distance_matrix([a, b, a], **settings)
    assert ab == ba
    assert aa == 0
    rotation = np.array([[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]])
    moved = [np.array(track) @ rotation + [east, -east] for track in (a, b)]
    assert distance_matrix(moved, **settings) == pytest.approx([ab], rel=1e-6, abs=0.01)


@each([*PLAIN, {"time_weight": 1, "time_origin": "absolute"}])
def test_continents_and_unix_times_cost_no_precision(settings, single):
    rng = np.random.default_rng(4)
    origins = np.array([[0, 0, 1.7e9], [1.9e7, -1.2e7, 1.7e9]])
    check(
        [wander(rng, 8) * [0.1, 0.1, 0] + line(1, points=8) + o for o in origins for _ in "abc"],
        **settings,
    )


def test_sdtw_is_exact_where_long_steps_lie_on_one_line(single):
    along = np.array([[0, 4100, 9300, 13_000, 20_000], [0, 5900, 10_400, 16_000, 20_000]])
    check([np.outer(metres, [0.6, 0.8]) for metres in along])


def test_costs_too_large_for_single_precision(single):
    trips = [line(500, start=start) for start in (0, 1e12)]
    check(trips, time_weight=1e8, time_origin="absolute")


def test_sdtw_is_exact_at_a_tiny_omega(single):
    check([line(500, y)[:, :2] @ [[0.6, 0.8], [-0.8 + y * 1e-5, 0.6]] for y in (0, 30)], omega=1e-6)


@pytest.mark.parametrize("measure", ["sdtw", "dtw"])
def test_rounding_does_not_add_up_along_very_long_tracks(measure):
    pair = [line(100_000, y, 10_000) for y in (0, 30.1)]
    assert distance_matrix(pair, measure) == pytest.approx([30.1], rel=1e-6)


@pytest.mark.parametrize("measure", ["lcss", "edr"])
def test_points_exactly_at_the_tolerance_match(measure):
    tracks = [line(400, 4e6 + y) for y in (0, 35, -35.000001)]
    assert distance_matrix(tracks, measure, tolerance=35).tolist() == [0, 1, 1]


def loop(start=0.0, laps=1.0, radius=800):
    turn = 2 * np.pi * np.linspace(start, start + laps, int(abs(laps) * 300))
    return radius * np.column_stack((np.cos(turn), np.sin(turn)))


@each(PLAIN)
def test_match_says_what_counts_as_one_route(settings):
    tracks = [loop(), loop(laps=-1), loop(0.25), loop(0.6, -3), loop(laps=0.5), loop(radius=1000)]
    close = 0.05 if "tolerance" in settings else 10

    def same(match):
        found = distance_matrix(
            tracks, spacing=50 if match == "same_ground" else 0, match=match, **settings
        )
        return (found[:5] < close).tolist()

    assert same("same_ground") == [True, True, True, False, False]
    if settings["measure"] != "hausdorff":
        assert same("directed")[:2] == [False, False]
        assert same("either_way")[:2] == [True, False]


def test_time_origins():
    hour, day = 3600, 86_400
    starts = 8 * hour, 8 * hour + 5, 3 * day + 8 * hour, 17 * hour
    trips = [line(2000, points=20, start=1.7e9 // day * day + start) for start in starts]

    def close(origin):
        return (distance_matrix(trips, time_weight=1, time_origin=origin)[:3] < 100).tolist()

    assert close("start") == [True, True, True]
    assert close("day") == [True, True, False]
    assert close("absolute") == [True, False, False]


def test_time_of_day_wraps_at_midnight_and_follows_the_clocks():
    def apart(*starts, **settings):
        trips = [line(2000, start=np.datetime64(start, "s").astype(float)) for start in starts]
        return distance_matrix(trips, time_weight=1, time_origin="day", **settings)[0]

    noon = apart("2024-01-01T11:55", "2024-01-01T12:05")
    assert apart("2024-01-01T23:55", "2024-01-09T00:05") == pytest.approx(noon)
    winter, summer = "2024-01-10T07:00", "2024-07-10T06:00"
    assert apart(winter, summer, time_zone="Europe/Berlin") == 0 < apart(winter, summer)


def test_a_time_weight_needs_times():
    with pytest.raises(InputError, match="TIME_WEIGHT is above 0, but 1 of 2"):
        distance_matrix([line(100), line(100)[:, :2]], time_weight=1)
    with pytest.raises(InputError, match="must never fall"):
        distance_matrix([line(100), line(100)[::-1]], time_weight=1)


def test_a_setting_without_effect_is_pointed_out(caplog):
    distance_matrix([line(100), line(200)], "frechet", time_weight=1, raw=True)
    assert "TIME_WEIGHT has no effect" in caplog.text
    assert "RAW has no effect" in caplog.text


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("measure", "erp"), ("match", "any"), ("time_origin", "noon"), ("time_zone", "Mars")),
        *(("spacing", -1), ("tolerance", np.nan), ("omega", 0), ("time_weight", "1")),
        *(("sigma", 0), ("threads", 0)),
    ],
)
def test_a_bad_setting_is_named(name, value):
    with pytest.raises(InputError, match=name.upper()):
        distances([line(100), line(200)], **{name: value})


def test_no_pairs_and_unchanged_input():
    track = line(100)
    assert distance_matrix([]).shape == distance_matrix([track]).shape == (0,)
    distance_matrix([track, track], time_weight=1, match="either_way", spacing=None)
    assert np.array_equal(track, line(100))
