"""How trajectories are compared. Light enough to import while QGIS starts."""

from dataclasses import dataclass
from typing import TypedDict

from ..errors import InputError
from ..io.settings import require_zone
from ..keywords import is_size, require_choice, require_count, require_distance, setting

MEASURES = ("sdtw", "dtw", "lcss", "edr", "frechet", "hausdorff")
TIME_ORIGINS = ("start", "day", "absolute")
MATCHES = ("directed", "either_way", "same_ground")


@dataclass(frozen=True)
class Comparison:
    """Metres and seconds. A setting left as None is chosen from the data."""

    measure: str = setting(
        MEASURES[0],
        "Measure of difference",
        "SDTW weighs position and heading, and suits most work. DTW is the mean distance "
        "between matched points. FRECHET and HAUSDORFF give the widest separation, with and "
        "without regard to order. These four are in metres. LCSS and EDR give the share that "
        "does not match, 0 to 1.",
    )
    spacing: float | None = setting(
        None,
        "Spacing of the compared copies (m)",
        "Evenly resampled copies are compared; outputs keep every point. Empty: chosen from the"
        " data. 0: compare the points as recorded.",
    )
    raw: bool = setting(
        False,
        "Raw SDTW or DTW value instead of metres",
        "The value as published, which grows with the number of points.",
    )
    omega: float = setting(
        1.0,
        "SDTW: weight of position against heading",
        "Above 0. The smaller it is, the more a difference in heading counts.",
    )
    time_weight: float = setting(
        0.0,
        "SDTW: weight of time",
        "0 ignores times. At 1, being apart at the same moment counts as much as the paths "
        "being apart.",
    )
    time_origin: str = setting(
        TIME_ORIGINS[0],
        "SDTW: how clocks are lined up",
        "Applies with a weight of time. START compares time since departure. DAY compares time "
        "of day, which tells the morning commute from the evening one. ABSOLUTE finds those who"
        " travelled together.",
    )
    time_zone: str | None = setting(
        None,
        "Zone of the times of day",
        "Applies where TIME_ORIGIN is DAY. Empty: the trajectories' own local zone.",
    )
    tolerance: float | None = setting(
        None,
        "LCSS and EDR: points match within (m)",
        "Empty: chosen from the data.",
    )
    match: str = setting(
        MATCHES[0],
        "What counts as the same route",
        "DIRECTED keeps a trip and its return apart. EITHER_WAY joins them. SAME_GROUND joins "
        "any trips over the same ground, whatever their start, direction or number of laps.",
    )
    sigma: float | None = setting(
        None,
        "Width of the similarity curve (measure's unit)",
        "Similarity is 1 at distance 0 and 0.61 at this distance. Empty: chosen so that the "
        "mean similarity is 0.1.",
    )
    adaptive: bool = setting(
        False,
        "Vary the spacing with length",
        "Very short tracks get a finer spacing and very long ones a coarser. A spacing that is "
        "chosen from the data always does.",
    )

    def __post_init__(self) -> None:
        for name, choices in (
            ("measure", MEASURES),
            ("time_origin", TIME_ORIGINS),
            ("match", MATCHES),
        ):
            require_choice(name, getattr(self, name), choices)
        require_zone("time_zone", self.time_zone)
        for name in "spacing", "tolerance":
            require_distance(name, getattr(self, name))
        if not is_size(self.time_weight):
            raise InputError("TIME_WEIGHT must be a number, 0 or more.")
        if not (is_size(self.omega) and self.omega):
            raise InputError("OMEGA must be a number above 0.")
        if self.sigma is not None and not (is_size(self.sigma) and self.sigma):
            raise InputError("SIGMA must be a distance above 0, or empty.")


@dataclass(frozen=True)
class Computing:
    """Where the work is done. No result depends on it."""

    threads: int | None = setting(
        None,
        "Number of threads",
        "Empty: one for each core.",
    )
    scheduler: str | None = setting(
        None,
        "Dask scheduler address",
        "Sends the positions, times and file paths to this Dask cluster, for example "
        "tcp://127.0.0.1:8786. Empty: everything stays on this computer.",
    )

    def __post_init__(self) -> None:
        require_count("threads", self.threads)


@dataclass(frozen=True)
class Searching:
    """What `search` and `distances` list."""

    k: int = setting(15, "Number of matches for each query", "The nearest are listed.")
    max_distance: float | None = setting(
        None, "Largest distance to list (measure's unit)", "Empty: every pair is listed."
    )

    def __post_init__(self) -> None:
        require_count("k", self.k)
        require_distance("max_distance", self.max_distance)


class _Options(TypedDict, total=False):
    """The fields of `Comparison` and `Computing` as keywords. Each job takes those it can use."""

    omega: float
    time_weight: float
    time_origin: str
    time_zone: str | None
    tolerance: float | None
    match: str
    adaptive: bool
    threads: int | None
    scheduler: str | None


class MatrixOptions(_Options, total=False):
    raw: bool


class MeasuringOptions(_Options, total=False):
    measure: str
    spacing: float | None


class DistanceOptions(MeasuringOptions, total=False):
    raw: bool


class SimilarityOptions(DistanceOptions, total=False):
    sigma: float | None
