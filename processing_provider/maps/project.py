"""A QGIS project that opens on the styled results."""

import shutil
from collections.abc import Iterable
from dataclasses import replace

from qgis.core import Qgis, QgsProject

from ...core.errors import TrajLabError
from ..running.outputs import Written
from .basemap import Basemap
from .details import is_routes
from .view import view_of


def write_project(path: str, results: Iterable[Written], basemap: Basemap | None) -> None:
    """`results` are listed from the bottom up."""
    project = QgsProject(capabilities=Qgis.ProjectCapabilities())
    project.setFileName(path)
    layers = []
    for written in results:
        if written.place is not None and written.place.is_temporary:
            packed = project.createAttachedFile(written.place.path.name)
            written = replace(written, uri=shutil.copyfile(written.place.path, packed))
        layers.append(project.addMapLayer(written.open(), False))
        node = project.layerTreeRoot().insertLayer(0, layers[-1])
        node.setExpanded(is_routes(layers[-1]))
    view = view_of(layers)
    project.setCrs(view.crs())
    project.viewSettings().setDefaultViewExtent(view)
    if basemap is not None:
        basemap.add_to(project)
    if not project.write():
        raise TrajLabError(f"Could not write the project: {project.error()}")
