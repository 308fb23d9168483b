"""What to read, and how."""

from ...core.io.settings import Reading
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
    field(
        "ID_FIELD",
        "Field that names the trip or vehicle",
        "Points with the same value form one trajectory. Empty: found by its name, such as "
        "trajectory_id or trip_id. The log says which field was used.",
    ),
    field(
        "TIME_FIELD",
        "Field with each point's time",
        "A date-time field, date and time as text, or Unix seconds or milliseconds. Empty: found "
        "by its name. Lines carry their times as M values and need no field.",
    ),
    *advanced(
        field(
            "ORDER_FIELD",
            "Field that orders points without times",
            "Empty: points without times keep the order of the layer.",
        ),
        text(
            "TIME_FORMAT",
            "Format of dates and times",
            "Needed only where day and month cannot be told apart, for example "
            "%d/%m/%Y %H:%M. For numbers: seconds, milliseconds or days.",
        ),
        text(
            "TIME_ZONE",
            "Time zone",
            "The zone of times that name none, and of times of day in results, for example "
            "Europe/Paris. This computer's own zone is never used.",
            Reading.time_zone,
        ),
        field("X_FIELD", "Table column with x or longitude", "Empty: found by its name."),
        field("Y_FIELD", "Table column with y or latitude", "Empty: found by its name."),
        text(
            "ENCODING",
            "Text encoding of CSV files",
            "For example windows-1252, or UTF-16 for a spreadsheet's Unicode text.",
            Reading.encoding,
        ),
        crs(
            "CRS",
            "Coordinate system of a table",
            "Needed where the coordinates are not longitude and latitude and the input names none.",
        ),
    ),
)
INPUT = (
    source("INPUT", "Trajectories or GPS points", "A line or point layer, or a GPX or CSV file."),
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
    files("FILES", "Or GPS files", "GPX, CSV or GeoLife .plt files, also gzipped or zipped."),
    folder("FOLDER", "Or a folder of them", "Every such file in this folder and those below it."),
    *_FIELDS,
)
QUERY = source(
    "QUERY",
    "Query trajectories",
    "Selected features, a line that you drew, or any other lines, GPS points or GPX file.",
)
