"""The tile layer beneath the results."""

from dataclasses import dataclass
from typing import Any

from qgis.core import (
    QgsDataSourceUri,
    QgsExpressionContextUtils,
    QgsProject,
    QgsRasterLayer,
)

OPENSTREETMAP = "https://tile.openstreetmap.org/{z}/{x}/{y}.png"
OPENSTREETMAP_CREDIT = "© OpenStreetMap contributors"


@dataclass(frozen=True)
class Basemap:
    url: str
    credit: str

    def layer(self) -> QgsRasterLayer:
        uri = QgsDataSourceUri()
        for key, value in {"type": "xyz", "url": self.url, "zmin": "0", "zmax": "19"}.items():
            uri.setParam(key, value)
        name = "OpenStreetMap" if self.url == OPENSTREETMAP else "Basemap"
        layer = QgsRasterLayer(uri.encodedUri().data().decode(), name, "wms")
        layer.serverProperties().setAttribution(self.credit)
        # Pale, so that its coloured roads are not taken for routes.
        layer.hueSaturationFilter().setSaturation(-75)
        layer.setOpacity(0.7)
        return layer

    def is_in(self, project: QgsProject) -> bool:
        for layer in project.mapLayers().values():
            uri = QgsDataSourceUri()
            uri.setEncodedUri(layer.source())
            if layer.providerType() == "wms" and uri.param("url") == self.url:
                return True
        return False

    def add_to(self, project: QgsProject) -> None:
        """Beneath everything, with its credit in the corner of the map."""
        project.layerTreeRoot().addLayer(project.addMapLayer(self.layer(), False))
        is_shown = project.readBoolEntry("CopyrightLabel", "/Enabled", False)[0]
        shown = project.readEntry("CopyrightLabel", "/Label")[0] if is_shown else ""
        if self.credit not in shown:
            project.writeEntry("CopyrightLabel", "/Label", f"{shown}\n{self.credit}".strip())
            project.writeEntryBool("CopyrightLabel", "/Enabled", True)
        if not is_shown:
            for key, value in {"/Placement": 3, "/MarginH": 2, "/MarginV": 1}.items():  # low right
                project.writeEntry("CopyrightLabel", key, value)


def basemap_from(values: dict[str, Any]) -> Basemap | None:
    if not values.get("BASEMAP"):
        return None
    return Basemap(values["TILE_URL"] or usual_tile_url(), values["TILE_CREDIT"])


def usual_tile_url() -> str:
    """OpenStreetMap's, unless the user has set this global variable in QGIS's options."""
    return QgsExpressionContextUtils.globalScope().variable("trajlab_tile_url") or OPENSTREETMAP
