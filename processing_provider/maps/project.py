"""A QGIS project that opens on the styled results."""

import shutil
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from qgis.core import Qgis, QgsMapLayer, QgsPathResolver, QgsProject
from qgis.PyQt.QtXml import QDomDocument, QDomElement

from ...core.errors import TrajLabError
from ..running.outputs import Written
from .basemap import Basemap
from .fields import leads
from .view import view_of


def write_project(
    results: Iterable[Written], basemap: Basemap | None, path: Path, staged: Path
) -> None:
    """`results` are listed from the bottom up. It is written at `staged`, to open at `path`."""
    project = QgsProject(capabilities=Qgis.ProjectCapabilities())
    project.setFileName(str(staged))
    layers, sources = [], {}
    for written in results:
        place = written.place
        if place and not written.staged:  # a copy that was made for the map
            packed = project.createAttachedFile(place.path.name)
            written = replace(written, uri=shutil.copyfile(place.path, packed))
        layers.append(project.addMapLayer(written.open(), False))
        if place and written.staged:
            relative = QgsPathResolver(str(path.resolve())).writePath(str(place.path.resolve()))
            sources[layers[-1].id()] = relative + place.uri.removeprefix(str(place.path))
        node = project.layerTreeRoot().insertLayer(0, layers[-1])
        node.setExpanded(leads(layers[-1]))
    view = view_of(layers)
    project.setCrs(view.crs())
    project.viewSettings().setDefaultViewExtent(view)
    if basemap is not None:
        basemap.add_to(project)
    _redirect(project, sources)
    is_written, reason = project.write(), project.error()
    project.clear()  # closes the staged files
    if not is_written:
        raise TrajLabError(f"Could not write {path}: {reason}")


def _redirect(project: QgsProject, sources: dict[str, str]) -> None:
    """Has it name the layers, by their ids, as they will be once they are in place."""

    def in_layer(layer: QgsMapLayer, element: QDomElement, document: QDomDocument) -> None:
        if layer.id() in sources:
            element.firstChildElement("datasource").firstChild().setNodeValue(sources[layer.id()])

    def in_legend(document: QDomDocument) -> None:
        nodes = document.elementsByTagName("layer-tree-layer")
        for element in (nodes.at(index).toElement() for index in range(nodes.count())):
            if element.attribute("id") in sources:
                element.setAttribute("source", sources[element.attribute("id")])

    project.writeMapLayer.connect(in_layer)
    project.writeProject.connect(in_legend)
