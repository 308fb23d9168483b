"""Parameters that several algorithms share, each declared once."""

from ..core.cleaning.settings import FILLS
from ..core.formats.settings import Reading
from ..core.similarity.settings import MATCHES, MEASURES, TIME_ORIGINS, Comparison
from .maps.basemap import OPENSTREETMAP_CREDIT
from .parameters import (
    LINES,
    POINTS,
    TABLE,
    advanced,
    choice,
    count,
    crs,
    field,
    file_output,
    files,
    folder,
    number,
    sink,
    source,
    switch,
    text,
)

# Input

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

# Cleaning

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

# Comparing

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

# Output

BASEMAP = advanced(
    switch(
        "BASEMAP",
        "Put a basemap beneath the result",
        "In the desktop and in a written project. QGIS then asks the tile server for the area "
        "that you view; tracks are never sent.",
        True,
    ),
    text(
        "TILE_URL",
        "Address of basemap tiles",
        "An XYZ address with {z}, {x} and {y}. Empty: OpenStreetMap in the desktop and the "
        "project, and no basemap in the picture.",
    ),
    text(
        "TILE_CREDIT", "Credit for the basemap", "Shown in the map's corner.", OPENSTREETMAP_CREDIT
    ),
)
TRAJECTORIES = sink("OUTPUT", "Trajectories", "One line a trip, with its times as M values.")
STOPS = sink("STOPS", "Stops", "One point a stop, with its times.", POINTS)
REMOVED = sink("REMOVED", "Removed points", "Each point taken out, with the reason.", POINTS)
_REPORT = ("REPORT", "Report", "One HTML page that needs no connection.", "HTML files (*.html)")
OFFERED_REPORT = file_output(*_REPORT, ticked=True)
CLUSTER_OUTPUTS = (
    sink(
        "OUTPUT",
        "Trips by route",
        "Every trip with its cluster_id: 1 is the largest route, NULL is noise.",
    ),
    sink("ROUTES", "Routes", "The most central trip of each cluster, with the cluster's figures."),
    file_output(*_REPORT),
    file_output(
        "PROJECT",
        "QGIS project",
        "The styled results over the basemap. Results that are not saved to a file of their own "
        "are packed inside it.",
        "QGIS projects (*.qgz)",
    ),
    file_output("PICTURE", "Map picture", "The map with its legend.", "PNG files (*.png)"),
)

# Numbers for models

POINT_COUNTS = {
    "POINTS_IN": "Points read",
    "POINTS_REMOVED": "Points removed",
    "POINTS_ADDED": "Points added",
    "POINTS_OUT": "Points written",
}
CLUSTER_COUNTS = {"CLUSTERS": "Number of routes", "NOISE": "Number of trips on no route"}
