"""The parameters of cleaning."""

from ...core.cleaning.settings import FILLS
from .kinds import (
    advanced,
    choice,
    count,
    field,
    number,
)

MAX_SPEED = number(
    "MAX_SPEED",
    "Highest believable speed (m/s)",
    "A fix that could be reached only faster than this is a spike. Empty: follows each track's "
    "own speeds, so walks and flights can be mixed.",
)
MIN_POINTS = count(
    "MIN_POINTS", "Fewest points in a trip", "Shorter trips are removed. Empty: only scraps go."
)
MAX_GAP = number(
    "MAX_GAP",
    "Longest signal gap within a trip (s)",
    "A longer silence ends the trip, and is never filled. Empty: follows each track's sampling.",
)
MAX_STOP = number(
    "MAX_STOP",
    "Longest stop within a trip (s)",
    "A longer stop ends the trip, which cuts a continuous log into trips. Empty: 20 to 45 minutes, "
    "by the length of the legs between stops, and more for sparse recordings.",
)
SPLIT_FIELD = field(
    "SPLIT_FIELD",
    "Also cut where this field changes",
    "A point attribute such as a taxi's occupancy or a bus's line.",
)
MIN_TIME = number(
    "MIN_TIME",
    "Shortest stop (s)",
    "Standing still for less than this is part of travelling. Empty: a minute, and at least "
    "three fixes.",
)
STOP_EPS = number(
    "STOP_EPS",
    "Reach of a stop along the track (m)",
    "CB-SMoT's Eps, applied to the points as recorded. Empty: stops are found from each track's "
    "own noise, which suits real receivers better.",
)
MIN_GAP = number(
    "MIN_GAP",
    "Shortest gap to fill (s)",
    "Longer silences get interpolated points. Empty: follows each track's sampling.",
)
FILL = choice(
    "FILL",
    "Shape of filled gaps",
    "HEADINGS follows the direction of travel at both ends; STRAIGHT joins them directly.",
    FILLS,
)
CLEANING = advanced(
    MAX_SPEED, MIN_POINTS, MAX_GAP, MAX_STOP, SPLIT_FIELD, MIN_TIME, STOP_EPS, MIN_GAP, FILL
)
