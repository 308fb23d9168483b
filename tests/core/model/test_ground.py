import os
import socket
import subprocess
import sys

import numpy as np
import pytest
from recordings import EARTH, layer, line, read_logged

from trajlab.core.errors import InputError
from trajlab.core.io.read_features import from_features
from trajlab.core.io.wkb import decode
from trajlab.core.io.write_features import line_features, vertex_features
from trajlab.core.model.combine import combine, reground
from trajlab.core.model.ground import degrees_transform
from trajlab.core.model.tracks import Tracks

CHICAGO, PARIS, SYDNEY, FIJI = (-87.6, 41.9), (2.35, 48.85), (151.2, -33.9), (179.99, -17)
LOCAL_FEET = 'LOCAL_CS["Hall",UNIT["foot",0.3048],AXIS["X",EAST],AXIS["Y",NORTH]]'


def walk(start, bearing=70, metres=5000, points=11):
    steps = np.linspace(0, metres, points)
    return EARTH.fwd(*(np.full(points, float(value)) for value in (*start, bearing)), steps)[:2]


def tracks_of(*paths, crs="EPSG:4326"):
    project = degrees_transform(crs, "INVERSE")
    return from_features(layer([line(*project(*path)) for path in paths], crs))


def starts_apart(tracks, a, b):
    return np.hypot(*(tracks.points(a)[0] - tracks.points(b)[0])[:2])


@pytest.mark.parametrize(
    "crs",
    ["EPSG:4326", "EPSG:3857", "EPSG:3435", "EPSG:4269", "+proj=sinu +lon_0=20 +units=km"],
)
def test_metres_are_true_in_any_crs(crs):
    tracks = tracks_of(walk(CHICAGO), walk(CHICAGO, 0), crs=crs)
    assert tracks.lengths() == pytest.approx([5000, 5000], rel=1e-4)
    back = tracks.to_crs(tracks.x, tracks.y, tracks.owner)
    np.testing.assert_allclose(back, tracks.coordinates(), rtol=1e-9)


def test_a_change_of_datum_is_made_without_a_grid():
    # The transit instrument at Greenwich, which WGS 84 puts some 100 m west of its meridian.
    lon, lat = degrees_transform("EPSG:27700")(538882.0, 177331.0)
    assert EARTH.inv(lon, lat, -0.001475, 51.477811)[2] < 20


def test_no_grid_is_fetched_even_where_proj_may_use_the_network():
    script = (
        "from trajlab.core.model.ground import degrees_transform as transform;"
        "print(transform('EPSG:4267')(-87.6, 41.9), transform('EPSG:27700')(5e5, 2e5))"
    )
    with socket.create_server(("127.0.0.1", 0)) as server:
        endpoint = f"http://127.0.0.1:{server.getsockname()[1]}"
        env = {**os.environ, "PROJ_NETWORK": "ON", "PROJ_NETWORK_ENDPOINT": endpoint}
        output = subprocess.check_output([sys.executable, "-c", script], env=env, timeout=30)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert b"inf" not in output


def test_a_crs_in_grads_is_not_taken_for_degrees():
    assert tracks_of(walk(PARIS), crs="EPSG:4807").lengths() == pytest.approx([5000], rel=1e-4)


def test_a_local_crs_is_scaled_by_its_unit():
    tracks = from_features(layer(["LINESTRING (0 0, 30 40)"], LOCAL_FEET))
    assert line_features(tracks).attributes["length_m"].tolist() == pytest.approx([15.24])
    assert np.ravel(tracks.to_crs(tracks.x, tracks.y, tracks.owner)) == pytest.approx(
        [0, 30, 0, 40]
    )


@pytest.mark.parametrize(
    ("wkt", "crs", "message"),
    [
        (line(*walk(PARIS)), None, "no CRS.*Assign projection"),
        (line(*walk(PARIS)), "EPSG:3857", "look like degrees"),
        (line(*walk(SYDNEY)[::-1]), "EPSG:4326", "swapped"),
        ("LINESTRING (446097 4636565, 446197 4636565)", "EPSG:4326", "CRS is in degrees"),
        ("LINESTRING (9e8 9e8, 8e8 8e8)", "EPSG:32616", "outside the CRS"),
        ("LINESTRING (9e5 9e5, 8e5 8e5)", "EPSG:4978", "not that of a map"),
        ("LINESTRING (0 0, 500 500)", "EPSG:2306", "cannot be placed"),
    ],
)
def test_coordinates_that_do_not_suit_their_crs_are_refused(wkt, crs, message):
    with pytest.raises(InputError, match=message):
        from_features(layer([wkt], crs))


def test_a_swap_that_lands_in_antarctica_is_pointed_out():
    assert "swapped" in read_logged(layer([line(*walk(CHICAGO)[::-1])]))[1]


def test_a_room_at_the_origin_is_not_taken_for_degrees():
    room = layer([line(np.linspace(0, 8, 400), np.linspace(1, 7, 400))], "EPSG:3857")
    assert from_features(room).lengths() == pytest.approx([10], rel=0.01)


def test_each_region_has_true_distances_and_lies_about_right():
    places = [CHICAGO, CHICAGO, PARIS, SYDNEY, FIJI, (0, 90), (40, -89.99), (92.4, -41.9)]
    tracks = tracks_of(*map(walk, places))
    assert tracks.lengths() == pytest.approx([5000] * len(places), rel=1e-4)
    for a in range(len(places)):
        for b in range(a):
            true = EARTH.inv(*places[a], *places[b])[2]
            assert starts_apart(tracks, a, b) >= 0.99 * true
            assert b > 1 or starts_apart(tracks, a, b) == pytest.approx(true, rel=0.01)
    lon, lat = tracks.to_crs(tracks.x, tracks.y, tracks.owner)
    assert EARTH.inv(lon, lat, *tracks.coordinates())[2].max() < 1e-3


def test_a_continent_of_trips_keeps_neighbours_together_in_any_order():
    starts = np.random.default_rng(0).uniform((-125, 25), (-70, 55), (300, 2))
    paths = [walk((lon, lat + shift), points=3) for lon, lat in starts for shift in (0, 0.005)]
    tracks = tracks_of(*paths)
    assert 3 < tracks.region.max() < 60
    assert tracks.lengths() == pytest.approx([5000] * 600, rel=0.01)
    assert tracks.region[::2].tolist() == tracks.region[1::2].tolist()
    backwards = tracks_of(*paths[::-1]).take(np.arange(600)[::-1])
    assert backwards.x.tolist() == tracks.x.tolist()


@pytest.mark.parametrize("bad", [(0, 0), (92.4, -41.9)])
def test_bad_fixes_stay_finite_and_leave_the_rest_true(bad):
    lon, lat = walk(CHICAGO, metres=1000)
    lon[[0, 1, 5]], lat[[0, 1, 5]] = bad
    tracks = tracks_of((lon, lat))
    assert np.isfinite(tracks.x + tracks.y).all()
    assert tracks.steps()[[3, 4, 7, 8]] == pytest.approx([100] * 4, rel=1e-5)


def test_the_antipode_of_the_centre_is_far_away():
    tracks = tracks_of(([0, 0, 0, 180], [0, 0, 0, 0]))
    assert tracks.lengths() == pytest.approx([2e7], rel=0.01)


def test_the_length_of_a_flight_round_the_world_is_right():
    lon, lat = np.transpose([CHICAGO, PARIS, SYDNEY, FIJI, CHICAGO])
    length = line_features(tracks_of((lon, lat))).attributes["length_m"][0]
    assert length == pytest.approx(EARTH.line_length(lon, lat), rel=1e-6)


def test_headings_are_from_true_north_in_every_region():
    tracks = tracks_of(*(walk(place, metres=100) for place in (CHICAGO, PARIS, SYDNEY)))
    assert vertex_features(tracks).attributes["heading"].to_numpy() == pytest.approx(70, abs=0.01)


@pytest.mark.parametrize(("crs", "width"), [("EPSG:4326", 0.1), ("EPSG:3857", 6000)])
def test_a_line_over_the_antimeridian_stays_short_and_reads_back(crs, width):
    tracks = tracks_of(walk(FIJI), crs=crs)
    lines = line_features(tracks)
    assert np.ptp(decode(lines.wkb).x) < width
    again = from_features(lines)
    np.testing.assert_allclose(again.coordinates(), tracks.coordinates(), rtol=1e-12)
    assert again.lengths() == pytest.approx([5000], rel=1e-4)


def test_laps_round_a_pole_read_back():
    lon = (np.arange(0, 1500, 30) + 180) % 360 - 180
    tracks = tracks_of((lon, np.full(len(lon), 89.9)))
    assert from_features(line_features(tracks)).lengths() == pytest.approx(tracks.lengths())


def test_layers_in_different_crs_meet_on_one_ground():
    first = tracks_of(walk(CHICAGO), crs="EPSG:3435")
    both = combine(first, tracks_of(walk(SYDNEY), walk((-87.6, 41.901)), crs="EPSG:3857"))
    assert both.lengths() == pytest.approx([5000] * 3, rel=1e-4)
    assert starts_apart(both, 0, 2) == pytest.approx(111, abs=0.5)
    np.testing.assert_allclose(both.take([0]).coordinates(), first.coordinates())


def test_planar_tracks_combine_only_with_their_like():
    planar = Tracks.from_arrays([[(0, 0), (3, 4)]])
    assert combine(planar, planar).lengths().tolist() == [5, 5]
    with pytest.raises(InputError, match="cannot be compared"):
        combine(planar, tracks_of(walk(PARIS)))


def test_the_pieces_of_a_log_on_two_continents_get_their_own_regions():
    log = tracks_of(np.hstack((walk(CHICAGO, metres=8000, points=21), walk(SYDNEY))))
    pieces = log.regroup(np.arange(32), np.array([0, 21, 32]), np.array([0, 0]))
    assert reground(pieces).lengths() == pytest.approx([8000, 5000], rel=1e-4)
    home = pieces.take([0])
    assert reground(home) is home
