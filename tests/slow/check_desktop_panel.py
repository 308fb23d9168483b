import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
from desktop_session import drive_desktop
from public_data import shared

RELEASED = Path(__file__).parents[1] / "released" / "version1" / "results.gpkg"


def write_tracks(path, lines, starts, steps):
    """`lines` are metres east and north, as complex numbers."""
    frames = [
        pd.DataFrame(
            {
                "track_id": number,
                "time": pd.to_datetime(start + step * np.arange(len(line)), unit="s").round("s"),
                "lon": 5 + line.real / 68_000,
                "lat": 52 + line.imag / 111_000,
            }
        )
        for number, (line, start, step) in enumerate(zip(lines, starts, steps, strict=True))
    ]
    pd.concat(frames).to_csv(path, index=False)
    return path


def jittered(rng, line):
    return line + rng.normal(0, 3, (len(line), 2)) @ [1, 1j]


def simulated_runner(path):
    """Loops from one door over 500 days, ever faster, and a few runs away from home."""
    rng, lines = np.random.default_rng(1), []
    for loop in range(30):
        radius, turn = rng.uniform(500, 1800), np.linspace(0, 2 * np.pi, 600)
        shape = (1 - np.exp(1j * turn)) * (
            1 + rng.uniform(0.1, 0.3) * np.sin((2 + loop % 3) * turn)
        )
        line = radius * np.exp(2j * np.pi * rng.random()) * shape
        away = (loop >= 24) * rng.uniform(-2e4, 2e4, 2) @ [1, 1j]
        lines += [
            jittered(rng, line + away) for _ in range(1 if away else max(60 // (loop + 1), 4))
        ]
    days, hours = rng.integers(0, 500, len(lines)), rng.choice([7, 18], len(lines))
    starts = 1_700_006_400 + 86_400 * days + 3_600 * (hours + rng.normal(0, 0.8, len(lines)))
    speeds = 2.8 + days / 1000 + rng.normal(0, 0.1, len(lines))
    steps = [np.abs(np.diff(line)).mean() for line in lines] / speeds
    return write_tracks(path, lines, starts, steps)


def thousand_routes(path):
    rng, along = np.random.default_rng(2), np.linspace(0, 1500, 30)
    places = 3000 * (np.arange(1024) // 32 + 1j * (np.arange(1024) % 32))
    shapes = [place + along * np.exp(2j * np.pi * rng.random()) for place in places]
    lines = [jittered(rng, shape) for shape in shapes for _ in range(12)]
    return write_tracks(path, lines, 1.7e9 + rng.uniform(0, 1e6, len(lines)), [5] * len(lines))


def assert_never_frozen(folder):
    pauses = json.loads((folder / "pauses.json").read_text())
    print("Longest pause of the window, in seconds:", pauses)
    assert max(pauses.values()) < 1, pauses


def test_austin_is_explored_in_the_panel(tmp_path):
    drive_desktop(
        "panel_scripts:austin", tmp_path, AUSTIN=shared("data/labelled/austin-buses.csv.gz")
    )
    assert_never_frozen(tmp_path)


def test_other_recordings_and_stored_results_read_in_the_panel(tmp_path):
    drive_desktop(
        "panel_scripts:gallery",
        tmp_path,
        CHICAGO=shared("data/tables/chicago-shuttles.csv"),
        PHONES=shared("data/tables/phone-days.csv.gz"),
        LEGS=shared("data/labelled/mobilitynet-legs.csv.gz"),
        RUNNER=simulated_runner(tmp_path / "simulated-runner.csv"),
        THOUSAND=thousand_routes(tmp_path / "simulated-thousand.csv"),
        RELEASED=shutil.copy(RELEASED, tmp_path),
    )
    assert_never_frozen(tmp_path)
