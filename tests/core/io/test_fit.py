import struct

import numpy as np
import pytest
from recordings import NOON, fit, fit_definition, fit_position, read_logged, write

from trajlab.core.errors import InputError
from trajlab.core.io.files import read
from trajlab.core.io.tables.quality import reported_accuracy

START = int(NOON) - 631_065_600
PLACE = [(0, "i"), (1, "i")]


@pytest.fixture
def file(tmp_path):
    return lambda content: write(tmp_path / "ride.fit", content)


@pytest.mark.parametrize("order", "<>")
def test_positions_and_values_are_read_in_either_byte_order(file, order):
    fields = [(253, "I"), *PLACE, (2, "H"), (3, "B"), (31, "B"), (200, "H")]
    body = fit_definition(20, fields, order=order)
    for step, pulse in enumerate((90, 255, 92)):
        values = START + step, *fit_position(step), 5000 + step, pulse, 4 + step, 7
        body += struct.pack(f"{order}BIiiHBBH", 0, *values)
    tracks = read(file(fit(body + fit_definition(18, [(5, "B")], 1) + b"\1\2")))
    np.testing.assert_allclose(np.transpose(tracks.coordinates())[2], [-11.002, 48.002], atol=1e-7)
    assert (tracks.t - NOON).tolist() == [0, 1, 2]
    assert tracks.z == pytest.approx([500, 500.2, 500.4])
    np.testing.assert_equal(tracks.source.attributes["hr"].to_numpy(), [90, np.nan, 92])
    assert reported_accuracy(tracks).tolist() == [4, 5, 6]
    assert tracks.table["type"].tolist() == ["cycling"]


def test_short_times_count_on_from_any_message_with_a_whole_one(file):
    body = fit_definition(21, [(253, "I")]) + struct.pack("<BI", 0, START)
    body += fit_definition(20, PLACE, 1)
    for step in range(5):
        body += struct.pack("<Bii", 0xA0 | (START + 20 * step) % 32, *fit_position(step))
    assert (read(file(fit(body))).t - NOON).tolist() == [0, 20, 40, 60, 80]


def test_developer_fields_are_passed_over(file):
    plain = fit_definition(20, PLACE)
    body = b"\x60" + plain[1:] + bytes([1, 0, 3, 0])
    body += b"".join(struct.pack("<Bii3x", 0, *fit_position(step)) for step in range(3))
    assert read(file(fit(body))).coordinates()[1] == pytest.approx([48, 48.001, 48.002])


def test_files_put_end_to_end_are_read_through(file):
    assert read(file(fit() + fit(start=NOON + 100))).counts.tolist() == [10]


def test_a_file_cut_anywhere_gives_the_points_before_or_says_why(file):
    whole = fit()
    for size in range(len(whole) - 2):
        points = (size - 14 - 15) // 13
        if points < 2:
            with pytest.raises(InputError):
                read(file(whole[:size]))
        else:
            tracks, log = read_logged(file(whole[:size]))
            assert (len(tracks.x), "cut off" in log) == (points, True)


def test_a_recording_that_was_never_finished_is_read(file):
    whole = fit()
    assert len(read(file(whole[:4] + bytes(4) + whole[8:-2])).x) == 5


def test_damage_is_named(file):
    damaged = bytearray(fit())
    damaged[14 + 15 + 3 * 13] = 9
    tracks, log = read_logged(file(bytes(damaged)))
    assert (len(tracks.x), "damaged at byte 68" in log) == (3, True)
    with pytest.raises(InputError, match="not a FIT file"):
        read(file(b"lat,lon\n" * 9))
