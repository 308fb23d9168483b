import numpy as np
import pyarrow as pa
import pytest
import shapely

from trajlab.core.errors import InputError
from trajlab.core.io.wkb import Vertices, decode, encode

LINES = [
    "LINESTRING (1 2, 3 4)",
    None,
    "MULTILINESTRING ZM ((1 2 3 4, 5 6 7 8), EMPTY, (9 8 7 6, 5 4 3 2, 1 0 1 2))",
    "LINESTRING EMPTY",
    "MULTILINESTRING EMPTY",
    "LINESTRING M (1 2 3, 4 5 6)",
    "LINESTRING Z (1 2 3, 4 5 6)",
]
POINTS = ["POINT (1 2)", "MULTIPOINT Z ((1 2 3), (4 5 6))", None, "POINT M (1 2 3)"]


def as_wkb(wkts, byte_order=1):
    shapes = shapely.to_wkb(shapely.from_wkt(wkts), flavor="iso", byte_order=byte_order)
    return pa.array(shapes, pa.large_binary())


@pytest.mark.parametrize("byte_order", [0, 1])
@pytest.mark.parametrize("wkts", [LINES, POINTS])
def test_decoding_agrees_with_shapely(wkts, byte_order):
    shapes = shapely.from_wkt(wkts)
    found = decode(as_wkb([wkts[0], *wkts], byte_order)[1:])
    expected = shapely.get_coordinates(shapes, include_z=True, include_m=True)
    np.testing.assert_equal(np.column_stack((found.x, found.y, found.z, found.m)), expected)
    assert np.diff(found.offsets).tolist() == shapely.get_num_coordinates(shapes).tolist()


@pytest.mark.parametrize(
    ("wkts", "kind"),
    [
        (["LINESTRING ZM (1 2 3 4, 5 6 7 8)", "LINESTRING ZM (1 1 1 1, 2 2 2 2)"], "LineStringZM"),
        (["POINT M (1 2 3)", "POINT M (4 5 6)"], "PointM"),
        (["POINT (1 2)"], "Point"),
    ],
)
def test_encoding_agrees_with_shapely(wkts, kind):
    assert encode(decode(as_wkb(wkts))) == (as_wkb(wkts), kind)


def test_nothing_encodes_to_nothing():
    geometry, kind = encode(Vertices(np.empty(0), np.empty(0), None, None, np.zeros(1, int), True))
    assert (len(geometry), kind) == (0, "LineString")


@pytest.mark.parametrize("wkts", [["POLYGON ((0 0, 1 0, 1 1, 0 0))"], [LINES[0], POINTS[0]]])
def test_other_shapes_are_refused(wkts):
    with pytest.raises(InputError, match="only points or only lines"):
        decode(as_wkb(wkts))
