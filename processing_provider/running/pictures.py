"""The `PICTURE` of any algorithm that draws a map."""

from pathlib import Path

from ..maps.basemap import basemap_from
from ..maps.legend import Key
from ..maps.picture import write_picture
from ..maps.view import on_tiles, view_of
from .job import Job
from .wording import FINDINGS


def write_map_picture(job: Job, key: Key) -> None:
    """Of the layers written so far, if it was asked for. The log ends with the key's heading."""

    def draw(path: Path) -> None:
        written = job.outputs.map_layers()
        layers = [layer.open() for name, layer in written.items() if name != "STOPS"]
        # OpenStreetMap serves tiles to people who look at them, not to scripts.
        basemap = basemap_from(job.values) if job.values["TILE_URL"] else None
        view = on_tiles(job.values["EXTENT"]) if job.values["EXTENT"] else view_of(layers)
        if basemap is not None:
            layers.insert(0, basemap.layer())
        write_picture(layers, view, key, basemap.credit if basemap else "", job.feedback, path)

    job.results[FINDINGS] = [key.heading]
    job.write_file("PICTURE", draw)
