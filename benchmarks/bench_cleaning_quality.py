"""How right cleaning is with default settings: the figures of docs/cleaning.md."""

from collections import Counter
from itertools import count, product

import numpy as np

from ..core.cleaning.pipeline import clean
from ..core.cleaning.settings import FILLS
from ..core.io.files import read
from ..core.simulation.city import MODES, simulate_city
from .cleaning_scores import fill_errors, scores, tally
from .harness import DATA, print_table

INTERVALS = (1, 2, 5, 10, 15, 30)
NOISES = (1, 3, 5, 10)
DRIFTS = {"white": 0.0, "mixed": 0.7, "drifting": 0.95}
FIRST_SEED = 50_000  # no default was chosen with these in view


def faults():
    seeds, totals = count(FIRST_SEED), {}
    for mode, interval, noise, drift in product(MODES, INTERVALS, NOISES, DRIFTS):
        settings = {"modes": [mode], "intervals": [interval], "noise": [noise], "spikes": 0.01}
        counts = tally(simulate_city(100, seed=next(seeds), drift=DRIFTS[drift], **settings))
        groups = [(0, "all"), (1, f"{mode}s"), (2, f"every {interval} s"), (3, f"{noise} m noise")]
        groups.append((4, f"{drift} noise"))
        if mode == "drive" and interval >= 15:
            groups.append((5, f"drives every {interval} s"))
        if mode == "walk" and noise == 10:
            groups.append((5, "walks with 10 m noise"))
        for group in groups:
            totals.setdefault(group, Counter()).update(counts)
    for (_, name), counts in sorted(totals.items(), key=lambda item: item[0][0]):
        f1, spikes, lost = scores(counts)
        yield name, f"{f1:.3f}", f"{spikes:.2%}", f"{lost:.2%}"


def sparse():
    for minutes in (1, 5, 15, 30):
        row = [f"{minutes} min"]
        for mode in MODES:
            settings = {"modes": [mode], "intervals": [60 * minutes], "scale": 4 * minutes}
            trips = simulate_city(100, seed=FIRST_SEED + minutes, spikes=0, **settings)
            row.append(
                f"{clean(trips.tracks).tracks.lengths().sum() / trips.paths.lengths().sum():.1%}"
            )
        yield row


def fills(tracks):
    for hidden in (3, 6, 12, 24, 40):
        errors = [fill_errors(tracks, hidden, fill) for fill in FILLS[:2]]
        yield hidden, *(f"{np.mean(error):.1f} ({np.median(error):.1f})" for error in errors)


def recordings(samples):
    for name, raw in samples.items():
        cleaned = clean(raw)
        reasons = cleaned.removed["reason"].value_counts()
        yield (
            name,
            f"{len(raw)} to {len(cleaned.tracks)}",
            len(cleaned.stops),
            f"{cleaned.points_removed:,} of {cleaned.points_in:,}",
            reasons.get("spike", 0),
            f"{cleaned.tracks.lengths().sum() / raw.lengths().sum():.1%}",
        )


def main():
    print_table(("Simulated trips", "Stop F1", "Spikes removed", "Good fixes removed"), faults())
    print_table(("Distance kept, a fix every", *MODES), sparse())
    tables = DATA / "tables"
    if not tables.exists():
        return
    samples = {
        "Chicago shuttles": read(tables / "chicago-shuttles.csv", crs="EPSG:32616"),
        "Liverpool buses": read(tables / "liverpool-bus.csv", id_field="trip_id"),
        "Oystercatchers": read(tables / "movebank-oystercatchers.csv"),
    }
    header = ("Hidden fixes", *(f"{fill}: mean (median) metres" for fill in FILLS[:2]))
    print_table(header, fills(samples["Chicago shuttles"]))
    header = ("Data", "Trajectories", "Stops", "Points removed", "As spikes", "Length kept")
    print_table(header, recordings(samples))
