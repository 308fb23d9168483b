"""The outputs that several algorithms share."""

from ..maps.basemap import OPENSTREETMAP_CREDIT
from .kinds import (
    POINTS,
    advanced,
    extent,
    file_output,
    sink,
    switch,
    text,
)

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
(EXTENT,) = advanced(
    extent("EXTENT", "Extent of the map picture", "Empty: where most of the trips are.")
)
TRAJECTORIES = sink("OUTPUT", "Trajectories", "One line a trip, with its times as M values.")
STOPS = sink("STOPS", "Stops", "One point a stop, with its times.", POINTS, level=1)
REMOVED = sink("REMOVED", "Removed points", "Each point taken out, with the reason.", POINTS)
_REPORT = (
    "REPORT",
    "Report",
    "One HTML page that needs no connection.",
    "HTML files (*.html *.htm)",
)
OFFERED_REPORT = file_output(*_REPORT, ticked=True)
CLUSTER_OUTPUTS = (
    sink(
        "OUTPUT",
        "Trips by route",
        "Every trip with its cluster_id: 1 is the largest route, NULL is noise.",
    ),
    sink(
        "ROUTES",
        "Routes",
        "A line for each route, with its figures.",
        level=2,
    ),
    file_output(*_REPORT),
    file_output(
        "PROJECT",
        "QGIS project",
        "The styled results over the basemap. Results that are not saved to a file of their own "
        "are packed inside it.",
        "QGIS projects (*.qgz *.qgs)",
    ),
    file_output(
        "PICTURE",
        "Map picture",
        "The map with its legend.",
        "PNG files (*.png);;JPEG files (*.jpg *.jpeg);;PDF files (*.pdf)",
    ),
)

# Numbers for models

POINT_COUNTS = {
    "POINTS_IN": "Points read",
    "POINTS_REMOVED": "Points removed",
    "POINTS_ADDED": "Points added",
    "POINTS_OUT": "Points written",
}
CLUSTER_COUNTS = {"CLUSTERS": "Number of routes", "NOISE": "Number of trips on no route"}
