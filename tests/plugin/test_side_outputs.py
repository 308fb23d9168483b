"""What the layers beside `OUTPUT` hold, through QGIS."""

from collections import Counter

import pytest
from qgis_helpers import column, memory_layer, parallel_lines, run


def test_detours_holds_the_stretch_off_the_route():
    north = [(500_000 + 400 * (8 < k < 12), 4_636_000 + 200 * k) for k in range(21)]
    wkt = "LineString ({})".format(", ".join(f"{x} {y}" for x, y in north))
    kind = "LineString?crs=EPSG:32616&field=trajectory_id:string"
    route = memory_layer(kind, [("LineString (500000 4636000, 500000 4640000)", "main")])
    trip = memory_layer(kind, [(wkt, "strays")])
    detours = run("assign", INPUT=trip, KNOWN_ROUTES=route, DETOURS="memory:")["DETOURS"]
    assert column(detours, "trajectory_id") == ["strays"]
    assert column(detours, "farthest_m") == pytest.approx([400], rel=0.01)


def test_paths_and_matched_agree_with_the_flows():
    found = run(
        "flows",
        INPUT=parallel_lines(4, 2),
        ROADS=parallel_lines(1, 0),
        PATHS="memory:",
        MATCHED="memory:",
    )
    assert column(found["OUTPUT"], "trips") == [4]
    assert Counter(column(found["PATHS"], "stretch_id")) == {1: 4}
    assert column(found["MATCHED"], "length_m") == pytest.approx([1000] * 4, rel=0.01)
