"""The parameters of comparing and grouping."""

from ...core.similarity.settings import MATCHES, MEASURES, TIME_ORIGINS, Comparison
from .kinds import (
    advanced,
    choice,
    count,
    number,
    switch,
    text,
)

MEASURE = choice(
    "MEASURE",
    "Measure of difference",
    "SDTW weighs position and heading, and suits most work. DTW is the mean distance between "
    "matched points. FRECHET and HAUSDORFF give the widest separation, with and without regard to "
    "order. These four are in metres. LCSS and EDR give the share that does not match, 0 to 1.",
    MEASURES,
)
MATCH = choice(
    "MATCH",
    "What counts as the same route",
    "DIRECTED keeps a trip and its return apart. EITHER_WAY joins them. SAME_GROUND joins any "
    "trips over the same ground, whatever their start, direction or number of laps.",
    MATCHES,
)
(SCHEDULER,) = advanced(
    text(
        "SCHEDULER",
        "Dask scheduler address",
        "Sends the compared coordinates to this Dask cluster, for example tcp://127.0.0.1:8786. "
        "Empty: everything stays on this computer.",
    )
)
FINE_COMPARISON = advanced(
    number(
        "SPACING",
        "Spacing of the compared copies (m)",
        "Evenly resampled copies are compared; outputs keep every point. Empty: chosen from the "
        "data. 0: compare the points as recorded.",
    ),
    switch(
        "RAW",
        "Raw SDTW or DTW value instead of metres",
        "The value as published, which grows with the number of points.",
        Comparison.raw,
    ),
    number(
        "OMEGA",
        "SDTW: weight of position against heading",
        "Above 0. The smaller it is, the more a difference in heading counts.",
        Comparison.omega,
    ),
    number(
        "TIME_WEIGHT",
        "SDTW: weight of time",
        "0 ignores times. At 1, being apart at the same moment counts as much as the paths being "
        "apart.",
        Comparison.time_weight,
    ),
    choice(
        "TIME_ORIGIN",
        "SDTW: how clocks are lined up",
        "Applies with a weight of time. START compares time since departure. DAY compares time of "
        "day, which tells the morning commute from the evening one. ABSOLUTE finds those who "
        "travelled together.",
        TIME_ORIGINS,
    ),
    number(
        "TOLERANCE",
        "LCSS and EDR: points match within (m)",
        "Empty: chosen from the data.",
    ),
    number(
        "SIGMA",
        "Width of the similarity curve (measure's unit)",
        "Similarity is 1 at distance 0 and 0.61 at this distance. Empty: chosen so that the mean "
        "similarity is 0.1.",
    ),
    SCHEDULER,
)
COMPARISON = (MEASURE, *advanced(MATCH), *FINE_COMPARISON)
MIN_SIZE = count(
    "MIN_SIZE",
    "Fewest trips that make a route",
    "Smaller groups are left as noise. Empty: chosen from the data.",
)
