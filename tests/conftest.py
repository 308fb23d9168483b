import re

import pyarrow.compute
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")

# QGIS for Windows has had an Arrow built without RE2 and without utf8proc, so the tests do too.
LACKING = re.compile(
    r"_regex|^match_like$|^utf8_(lower|upper|capitalize|title|swapcase|normalize|is_|\w+_whitespace)"
)
for name in filter(LACKING.search, dir(pyarrow.compute)):
    delattr(pyarrow.compute, name)
