import pytest
from recordings import NOON, gpx, layer, read_logged, write

from trajlab.core.errors import InputError

SETTINGS = {
    "id_field": "a",
    "time_field": "b",
    "order_field": "a",
    "x_field": "lon",
    "y_field": "lat",
    "crs": "EPSG:4258",
    "time_format": "%d.%m.%Y",
    "time_zone": "Asia/Tokyo",
    "encoding": "latin-1",
}
DAYS = ["20.03.2021", "21.03.2021"]
INPUTS = {
    "GPX": (gpx(), ""),
    "CSV": (f"a,b,lon,lat\n1,{DAYS[0]},11,48\n1,{DAYS[1]},11,49\n", " ".join(SETTINGS)),
    "lines": (layer(["LINESTRING (11 48, 11 49)"], a=[1]), "id_field"),
    "lines with no CRS": (layer(["LINESTRING (11 48, 11 49)"], None, a=[1]), "id_field crs"),
    "points": (
        layer(["POINT (11 48)", "POINT (11 49)"], a=[1, 1], b=DAYS),
        "id_field time_field order_field time_format time_zone",
    ),
}


@pytest.fixture(params=INPUTS)
def given(request, tmp_path):
    source, applying = INPUTS[request.param]
    if isinstance(source, str):
        source = write(tmp_path / f"a.{request.param}", source)
    return source, applying.split()


def test_each_setting_that_does_not_apply_is_named(given):
    source, applying = given
    _, log = read_logged(source, local_zone="UTC", **SETTINGS)
    assert [name for name in SETTINGS if f"{name.upper()} has no effect" not in log] == applying


def test_a_bad_crs_is_refused_even_where_it_does_not_apply(given):
    with pytest.raises(InputError, match="CRS 'EPSG:0'"):
        read_logged(given[0], crs="EPSG:0")


@pytest.mark.parametrize(
    ("settings", "zone"),
    [
        ({}, None),
        ({"time_zone": "Asia/Tokyo"}, "Asia/Tokyo"),
        ({"local_zone": "Europe/Rome"}, "Europe/Rome"),
    ],
)
def test_hours_of_the_day_follow_local_zone_or_else_time_zone(tmp_path, settings, zone):
    tracks, log = read_logged(write(tmp_path / "a.gpx", gpx()), **settings)
    assert (tracks.source.local_zone, tracks.t[0]) == (zone, NOON)
    assert "no effect" not in log
