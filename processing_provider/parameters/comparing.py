"""The parameters of comparing and grouping."""

from ...core.clustering.settings import Grouping
from ...core.keywords import described
from ...core.similarity.settings import MATCHES, MEASURES, TIME_ORIGINS, Comparison
from .inputs import SCHEDULER
from .kinds import (
    advanced,
    choice,
    count,
    number,
    switch,
)

MEASURE = choice(*described(Comparison, "measure"), MEASURES)
MATCH = choice(*described(Comparison, "match"), MATCHES)
(RAW,) = advanced(switch(*described(Comparison, "raw"), Comparison.raw))
(SIGMA,) = advanced(number(*described(Comparison, "sigma")))
FINE_COMPARISON = advanced(
    number(*described(Comparison, "spacing")),
    number(*described(Comparison, "omega"), Comparison.omega),
    number(*described(Comparison, "time_weight"), Comparison.time_weight),
    choice(*described(Comparison, "time_origin"), TIME_ORIGINS),
    number(*described(Comparison, "tolerance")),
    SCHEDULER,
)
MEASURING = (MEASURE, *advanced(MATCH), *FINE_COMPARISON)
COMPARISON = (*MEASURING, RAW)
MIN_SIZE = count(*described(Grouping, "min_size"))
