import numpy as np
import pytest
import shapely
from made_streets import START, on_earth, plane, roads, trip

import trajlab.core as tl
from trajlab.core.similarity.parts import passes

WEST, EAST = (0, 0), (2000, 0)
SEGMENT = shapely.LineString([(505, 0), (1505, 0)])


def test_passes_are_timed_between_fixes_and_ranked():
    arrays = [trip(WEST, EAST, speed=speed, every=10, noise=0) for speed in (4, 10, 5)]
    found = tl.passes([*arrays, trip(WEST, (1000, 0), (1000, 900))], SEGMENT).to_geodataframe()
    found = found.sort_values("trajectory_id")
    assert found["duration_s"].tolist() == pytest.approx([250, 100, 200])
    assert found["mean_speed"].tolist() == pytest.approx([4, 10, 5])
    assert found["rank"].tolist() == [3, 1, 2] and found["segment_id"].tolist() == [1] * 3
    assert found["start_time"].iloc[1].timestamp() == pytest.approx(START + 50.5)
    assert found.length.tolist() == pytest.approx([1000] * 3)


def test_each_lap_is_a_pass():
    ring = [(0, 0), (400, 0), (400, 300), (0, 300)]
    found = tl.passes(
        [trip((-200, 0), *ring * 3, (0, 0), (200, 0))], shapely.LineString([*ring, (0, 0)])
    )
    assert (found.tracks.end_times - found.tracks.start_times).tolist() == pytest.approx(
        [140] * 3, abs=2
    )


def test_the_other_direction_is_listed_on_request_and_ranked_by_itself(caplog):
    arrays = [trip(EAST, WEST), trip(WEST, EAST, speed=5)]
    assert tl.passes(arrays, SEGMENT).tracks.ids.tolist() == ["1"]
    table = tl.passes(arrays, SEGMENT, both_ways=True).tracks.table.sort_values("trajectory_id")
    assert table[["forward", "rank"]].to_numpy().tolist() == [[False, 1], [True, 1]]
    assert not len(tl.passes(arrays[:1], SEGMENT).to_geodataframe())
    assert "BOTH_WAYS" in caplog.text


def test_the_tolerance_follows_the_data_or_the_user():
    beside = [trip((0, 80), (2000, 80))]
    assert len(tl.passes(beside, SEGMENT).tracks) == 0
    assert len(tl.passes(beside, SEGMENT, tolerance=100).tracks) == 1
    ships = [
        trip((0, y), (60_000, y), every=10) for y in np.random.default_rng(1).normal(0, 300, 40)
    ]
    assert len(tl.passes(ships, shapely.LineString([(9000, 0), (50_000, 0)])).tracks) == 40


def test_segments_in_another_crs_and_in_parts_keep_their_names():
    parts = shapely.MultiLineString([[(1000, 0), (1500, 0)], [(500, 0), (1000, 0)]])
    layer = roads({"hill": parts, "unused": [(0, 900), (900, 900)]}).set_crs(plane(11, 48))
    found = tl.passes(on_earth([trip(WEST, EAST)]), layer.to_crs(3857), segment_field="name")
    row = found.to_geodataframe().iloc[0]
    assert (row["segment_id"], row["trajectory_id"]) == ("hill", "t0")
    assert (row["duration_s"], row["mean_speed"]) == pytest.approx((100, 10), rel=0.01)
    assert found.segments.tolist() == ["hill", "unused"]


def test_a_wait_is_part_of_the_time():
    before, after = trip(WEST, (1000, 0)), trip((1000, 0), EAST, start=START + 5000)
    found = tl.passes([np.vstack((before, after))], SEGMENT).to_geodataframe()
    assert found["duration_s"].tolist() == pytest.approx([5000], abs=2)


def test_segments_must_be_lines():
    with pytest.raises(tl.InputError, match="SEGMENTS holds points"):
        tl.passes([trip(WEST, EAST)], shapely.Point(0, 0))


def test_a_gap_over_an_end_gives_no_time_but_one_in_the_middle_does():
    whole = trip(WEST, EAST)
    arrays = [whole[np.abs(whole[:, 0] - middle) > 200] for middle in (500, 1000)]
    assert tl.passes(arrays, SEGMENT).tracks.ids.tolist() == ["1"]


def test_a_long_silence_does_not_put_a_trip_near_every_line(monkeypatch):
    """Matching each log to each line would take many times as long."""
    before, after = (trip((x, 0), (x + 2000, 0)) for x in (-20_000, 20_000))
    log = np.vstack((before, after + np.array([0, 0, 7200])))
    monkeypatch.setattr(passes, "match", None)
    assert not len(tl.passes([log], SEGMENT).tracks)
