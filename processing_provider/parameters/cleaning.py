"""The parameters of cleaning."""

from ...core.cleaning.settings import FILLS, Cleaning
from ...core.keywords import described
from .kinds import (
    advanced,
    choice,
    count,
    field,
    number,
    switch,
)

MAX_SPEED = number(*described(Cleaning, "max_speed"))
MIN_POINTS = count(*described(Cleaning, "min_points"))
MAX_GAP = number(*described(Cleaning, "max_gap"))
MAX_STOP = number(*described(Cleaning, "max_stop"))
SPLIT_FIELD = field(*described(Cleaning, "split_field"))
AT_TERMINI = switch(*described(Cleaning, "at_termini"), Cleaning.at_termini)
MIN_TIME = number(*described(Cleaning, "min_time"))
STOP_EPS = number(*described(Cleaning, "stop_eps"))
MIN_GAP = number(*described(Cleaning, "min_gap"))
FILL = choice(*described(Cleaning, "fill"), FILLS)
CLEANING = advanced(
    MAX_SPEED, MIN_POINTS, MAX_GAP, MAX_STOP, SPLIT_FIELD, MIN_TIME, STOP_EPS, MIN_GAP, FILL
)
