"""What makes a map of routes readable: its frame, its few strong lines, their shifts and badges."""

import numpy as np
import pandas as pd
import pytest
from drawing import PIXELS_A_MM, SIZE, drawn, pixels_of, where
from qgis.core import QgsDateTimeRange
from qgis.PyQt.QtCore import QDateTime, Qt
from qgis_helpers import memory_layer, run

from trajlab.core.model.tracks import Tracks
from trajlab.processing_provider.maps import styles
from trajlab.processing_provider.maps.framing import main_frame
from trajlab.processing_provider.maps.legend import Legend
from trajlab.processing_provider.maps.routes import styles as route_styles
from trajlab.processing_provider.maps.routes.cards import Times
from trajlab.processing_provider.maps.routes.side_by_side import lay_out

X, Y = 500_000, 4_600_000


def styled_routes(lines):
    """The first has the most trips."""
    ids = np.arange(1, len(lines) + 1)
    legend = Legend.of(pd.Series(np.repeat(ids, ids[::-1] + 2)))
    layout = lay_out(Tracks.from_arrays(lines).with_columns(cluster_id=ids), legend)
    rows = [
        (f"LineString ({', '.join(f'{X + x} {Y + y}' for x, y in line)})", int(key))
        for line, key in zip(lines, ids, strict=True)
    ]
    layer = memory_layer("LineString?crs=EPSG:32616&field=cluster_id:integer", rows)
    route_styles.routes(legend, layout)(layer)
    return layer, legend, layout


def around(metres):
    return X - metres, Y - metres, X + metres, Y + metres


@pytest.mark.parametrize(
    ("boxes", "weights", "frame"),
    [
        ([(0, 0, 1, 1), (1, 1, 2, 2), (40, 40, 41, 41)], [30, 20, 3], (0, 0, 2, 2)),
        ([(0, 0, 1, 1), (900, 0, 901, 1)], [10, 11], (900, 0, 901, 1)),
        ([(0, 0, 0.01, 0.01), (0, 0, 5, 9), (4, 0, 9, 9)], [20, 15, 15], (0, 0, 9, 9)),
        ([(0, 0, 4, 4), (0, 0, 5, 4)], [100, 3], (0, 0, 5, 4)),
        ([(3, 3, 3, 3)], [1], (3, 3, 3, 3)),
    ],
    ids=[
        "runs away from home",
        "two cities",
        "a tiny busy loop",
        "nothing cut needlessly",
        "still",
    ],
)
def test_the_frame_is_where_most_trips_can_be_read(boxes, weights, frame):
    assert tuple(main_frame(np.array(boxes, float), np.array(weights))) == frame


def test_ten_routes_are_strong_and_the_rest_fold_but_are_all_drawn():
    layer, legend, _ = styled_routes([[(10 * n, 0), (10 * n, 900)] for n in range(130)])
    *strong, folded = layer.renderer().rootRule().children()
    assert [rule.label() for rule in strong] == [entry.label for entry in legend.entries[:10]]
    assert folded.label().startswith("120 smaller routes")
    layer.setLabelsEnabled(False)
    for route in (50, 129):  # one that the legend lists, and one that it does not
        image = drawn(layer, (X + 10 * route - 4, Y, X + 10 * route + 4, Y + 8))
        assert (pixels_of(image)[:, SIZE // 2] != 0xFFFFFF).all()


def test_a_named_route_is_strong_and_its_name_stays_text():
    layer, legend, layout = styled_routes([[(100 * n, -90), (100 * n, 90)] for n in range(15)])
    named = legend.edited({15: "it's ' || 1/0 --"}, {15: "#ff00aa"})
    route_styles.routes(named, layout)(layer)
    _, columns = where(drawn(layer, (X + 1350, Y - 50, X + 1450, Y + 50)), "#ff00aa")
    assert np.ptp(columns) > 10 * PIXELS_A_MM  # the badge


@pytest.mark.parametrize("metres", [100, 90_000])
def test_routes_on_one_street_stay_within_a_click_of_it_and_near_it_on_the_ground(metres):
    north = [(0, -1e5), (0, 1e5)]
    layer, legend, _ = styled_routes([north[:: (-1) ** n] for n in range(6)])
    layer.setLabelsEnabled(False)
    image = drawn(layer, around(metres))
    middles = [where(image, entry.colour)[1] for entry in legend.entries]
    if metres == 100:
        assert all(len(each) for each in middles)
        assert max(abs(np.median(each) - SIZE / 2) for each in middles) < 2.3 * PIXELS_A_MM
    else:  # 250 m is under a pixel, so only the widest line and its arrows show
        inked = (pixels_of(image) != 0xFFFFFF).sum(axis=1)
        assert np.median(inked) < 1.6 * PIXELS_A_MM


def test_a_badge_goes_where_its_route_is_alone():
    trunk = [(0, 0), (0, 3000)]
    _, _, layout = styled_routes([[*trunk, (1000, 3000)], [(-1000, 0), *trunk]])
    assert layout[1].badge_at > 0.75 and layout[2].badge_at < 0.25


def test_a_trip_is_a_moving_dot_under_the_temporal_controller():
    start = 1_700_000_000
    wkt = f"LineStringM ({X - 100} {Y} {start}, {X + 100} {Y} {start + 200})"
    layer = run("import", INPUT=memory_layer("LineStringM?crs=EPSG:32616", [(wkt,)]))["OUTPUT"]

    def dot_at(second):
        moments = (
            QDateTime.fromSecsSinceEpoch(start + second + x, Qt.TimeSpec.UTC) for x in (-1, 0)
        )
        return where(drawn(layer, around(100), QgsDateTimeRange(*moments)), styles.BLUE)[1]

    assert [round(dot_at(second).mean(), -1) for second in (50, 150)] == [100, 300]
    assert not len(dot_at(500))


def test_only_a_tangled_line_is_drawn_as_a_hairline():
    def thickness(laps):
        turn = np.linspace(0, 2 * np.pi * laps, 20_000)
        ring = ", ".join(f"{X + 90 * np.cos(a)} {Y + 90 * np.sin(a)}" for a in turn)
        layer = memory_layer("LineString?crs=EPSG:32616", [(f"LineString ({ring})",)])
        styles.trajectories(1)(layer)
        return (pixels_of(drawn(layer, around(100)))[SIZE // 2] != 0xFFFFFF).sum() / 2

    assert thickness(50) <= 3 < thickness(1)


def test_a_trend_and_typical_time_come_from_whole_trips():
    trips = pd.DataFrame(
        {
            "local_start": 86_400.0 * np.arange(12),
            "duration_s": [1800] * 5 + [1500] * 5 + [60] * 2,
            "coverage": [1] * 10 + [0.1] * 2,
        }
    )
    assert Times.of(trips).trend == "30 min at first, 25 min lately"
    assert Times.of(trips).typical_duration == 1650
    assert Times.of(trips.assign(duration_s=1800)).trend == "Steady over time"
    assert Times.of(trips[:5]).trend == ""
