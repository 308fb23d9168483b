"""The `PICTURE` of any algorithm that draws a map."""

from pathlib import Path

from ..maps.basemap import basemap_from
from ..maps.legend import Key
from ..maps.picture import write_picture
from .job import Job


def write_map_picture(job: Job, key: Key) -> None:
    """Of the layers written so far, if it was asked for."""

    def draw(path: Path) -> None:
        written = job.outputs.map_layers()
        layers = [layer.open() for name, layer in written.items() if name != "STOPS"]
        # OpenStreetMap serves tiles to people who look at them, not to scripts.
        basemap = basemap_from(job.values) if job.values["TILE_URL"] else None
        write_picture(layers, key, basemap, job.feedback, path)

    job.write_file("PICTURE", draw)
