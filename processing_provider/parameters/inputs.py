"""What to read, and how."""

from ...core.io.settings import Reading
from ...core.keywords import described
from ...core.similarity.settings import Computing
from .kinds import (
    LINES,
    POINTS,
    TABLE,
    advanced,
    crs,
    field,
    files,
    folder,
    source,
    text,
)

_FIELDS = (
    field(*described(Reading, "id_field")),
    field(*described(Reading, "time_field")),
    *advanced(
        field(*described(Reading, "order_field")),
        text(*described(Reading, "time_format")),
        text(*described(Reading, "time_zone")),
        text(*described(Reading, "local_zone")),
        field(*described(Reading, "x_field")),
        field(*described(Reading, "y_field")),
        text(*described(Reading, "encoding"), Reading.encoding),
        crs(*described(Reading, "crs")),
    ),
)
INPUT = (
    source(
        "INPUT",
        "Trajectories or GPS points",
        "A line or point layer, or a GPX, FIT, CSV or other GPS file.",
    ),
    *_FIELDS,
)
INPUT_OR_FILES = (
    source(
        "INPUT",
        "Layer of GPS points or lines",
        "A point layer, a line layer, a table with coordinates or a GPX file. Leave it empty to "
        "read files or a folder.",
        (LINES, POINTS, TABLE),
        optional=True,
    ),
    files(
        "FILES",
        "Or GPS files",
        "GPX, FIT, TCX, KML, NMEA, CSV, Excel, Parquet or GeoLife files, also gzipped or zipped, "
        "or an export from Strava, Garmin or Google's Timeline as it is.",
    ),
    folder("FOLDER", "Or a folder of them", "Every such file in this folder and those below it."),
    *_FIELDS,
)
(SCHEDULER,) = advanced(text(*described(Computing, "scheduler")))
QUERY = source(
    "QUERY",
    "Query trajectories",
    "Selected features, a line that you drew, or any other lines, GPS points or GPX file.",
)
