import contextlib
import datetime as dt
import locale

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from recordings import NOON

from trajlab.core.errors import InputError
from trajlab.core.io.settings import Reading
from trajlab.core.io.tables.times import read_times
from trajlab.core.io.tables.zones import in_zone
from trajlab.core.model.datetimes import as_datetimes


def seconds(cells, time_format=None, zone="UTC", track=None):
    times = read_times(pd.Series(cells, name="when"), time_format)
    return in_zone(times, zone, np.array(track or [0] * len(cells))) - NOON


@pytest.mark.parametrize(
    "cell",
    [
        "2021-03-20T12:22:00Z",
        "2021-03-20 12:22:00.000",
        "2021-03-20 12:22",
        "2021-03-20T17:52:00+0530",
        "2021/03/20 13:22:00+01",
        "2021-03-20 12:22:00 UTC",
        "2021-03-20 07:22:00 GMT-5",
        "2021-03-20T13:22:00+01:00[Europe/Paris]",
        "20/03/2021 12:22",
        "20/03/21 12:22",
        "3/20/2021 12:22:00 PM",
        "20.03.2021 12:22:00,0",
        "20 Mar 2021 12:22",
        "March 20, 2021, 12:22 pm",
        "20-Mar-21 12:22",
        "20210320122200",
        "20210320T122200Z",
        202103201222,
        "1616242920",
        1616242920,
        1616242920000.0,
        1616242920000000000,
        dt.datetime(2021, 3, 20, 12, 22),
        pd.Timestamp("2021-03-20 21:22", tz="Asia/Tokyo"),
    ],
)
def test_each_way_to_write_a_time_gives_the_instant(cell):
    np.testing.assert_equal(seconds([cell, None]), [22 * 60, np.nan])


def test_twelve_am_is_midnight():
    assert seconds(["3/20/2021 12:22 AM", "3/20/2021 1:00 PM"]).tolist() == [-41880, 3600]


def test_one_row_settles_day_and_month_for_the_whole_column():
    days = seconds(["01/04/2021 12:00"] * 300 + ["20/03/2021 12:00"]) / 86400
    assert days[[0, -1]].tolist() == [12, 0]


def test_dates_with_dots_have_the_day_first():
    assert seconds(["01.04.2021 12:00"]).tolist() == [12 * 86400]


@pytest.mark.parametrize("pattern", ["%d/%m/%Y %H:%M", "dd/MM/yyyy HH:mm"])
def test_ambiguous_dates_need_a_format(pattern):
    cells = ["01/04/2021 12:00", "02/04/2021 12:00"]
    with pytest.raises(InputError, match=r"cannot be told apart.*TIME_FORMAT"):
        seconds(cells)
    assert (seconds(cells, pattern) / 86400).tolist() == [12, 13]


def test_a_spreadsheets_days_need_a_format():
    cells = [44275.5, 44275.5 + 1 / 1440]
    with pytest.raises(InputError, match="TIME_FORMAT to days"):
        seconds(cells)
    assert seconds(cells, "days").tolist() == [0, 60]


def test_the_digits_of_a_clock_are_not_taken_for_seconds():
    cells = [95900 + s for s in range(0, 60, 5)] + [100000 + s for s in range(0, 60, 5)]
    with pytest.raises(InputError, match="%H%M%S"):
        seconds(cells)
    assert set(np.diff(seconds(cells, "%H%M%S"))) == {5}


def test_small_numbers_are_seconds():
    assert (seconds([0, 1.5, 70]) + NOON).tolist() == [0, 1.5, 70]


@pytest.mark.parametrize("cell", ["soon", "12:22:00", "2021-02-30 12:00", 1e25])
def test_what_is_no_time_is_refused(cell):
    with pytest.raises(InputError, match=r"'when'.*TIME_FORMAT"):
        seconds([cell] * 3)


def test_only_times_without_a_zone_are_read_in_the_time_zone():
    cells = ["2021-03-20 13:00:00", "2021-03-20 13:00:00Z"]
    assert seconds(cells, zone="Europe/Berlin").tolist() == [0, 3600]


def test_offsets_across_a_clock_change_are_kept():
    cells = ["2021-10-31T02:59:00+02:00", "2021-10-31T02:00:00+01:00"]
    assert np.diff(seconds(cells, zone="America/Lima")).tolist() == [60]


def test_the_hour_that_clocks_repeat_follows_each_tracks_rows():
    clock = ["01:50", "02:20", "02:50", "02:20", "02:50", "03:20", "02:10"]
    instants = seconds([f"2021-10-31 {c}" for c in clock], None, "Europe/Berlin", [0] * 6 + [1])
    assert ((instants - instants[0]) / 60).tolist() == [0, 30, 60, 90, 120, 150, 20]


def test_times_go_out_in_utc():
    stamps = as_datetimes(np.array([NOON + 0.25, np.nan]))
    assert stamps[0] == pd.Timestamp("2021-03-20T12:00:00.25Z")
    assert stamps[1] is pd.NaT


@pytest.mark.parametrize("setting", ["time_zone", "local_zone", "encoding"])
def test_an_unknown_name_in_a_setting_is_refused(setting):
    with pytest.raises(InputError, match=setting.upper()):
        Reading(**{setting: "Mars/Olympus"})


@pytest.mark.parametrize("pattern", [None, "%a %d %B %Y %I:%M %p", "ddd dd MMMM yyyy hh:mm AP"])
def test_names_are_english_whatever_the_desktops_language(pattern):
    before = locale.setlocale(locale.LC_TIME)
    with contextlib.suppress(locale.Error):  # where that language is not installed
        locale.setlocale(locale.LC_TIME, "de_DE.UTF-8")
    try:
        assert seconds(["Sat 20 March 2021 01:00 PM"], pattern).tolist() == [3600]
    finally:
        locale.setlocale(locale.LC_TIME, before)


@pytest.mark.parametrize("pattern", [None, "%d %b %Y %H:%M"])
def test_months_in_other_languages_are_read_too(pattern):
    assert seconds(["20 März 2021 13:00", "20 mars 2021 14:00"], pattern).tolist() == [3600, 7200]


@given(st.lists(st.datetimes(dt.datetime(1980, 1, 1), dt.datetime(2060, 1, 1)), min_size=1))
def test_text_gives_the_instants_that_it_was_written_from(moments):
    expected = [(moment - dt.datetime(2021, 3, 20, 12)).total_seconds() for moment in moments]
    for pattern in ("%Y/%m/%d %I:%M:%S.%f %p", "%d.%m.%y %H:%M:%S,%f", "%Y%m%dT%H%M%S.%fZ"):
        cells = [moment.strftime(pattern) for moment in moments]
        np.testing.assert_allclose(seconds(cells), expected, rtol=0, atol=1e-5)
