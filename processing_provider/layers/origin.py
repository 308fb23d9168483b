"""Where an input's features come from, and the quickest right way to get at them."""

import os
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeatureSource,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingParameterDefinition,
    QgsProcessingParameters,
    QgsProviderRegistry,
    QgsVectorLayer,
)

from ...core.io.readers import is_recording
from ...core.io.writers.formats import format_of


@dataclass(frozen=True)
class Origin:
    """Taken on the main thread, which owns the layer."""

    path: Path | None
    table: str | None = None
    features: QgsProcessingFeatureSource = None  # None for a recording given by its path
    provider: str | None = None
    crs: str | None = None
    layer_id: str = ""
    is_whole_file: bool = True  # no selection, filter, edit or added field stands in between
    is_only_layer: bool = True  # of its file

    @property
    def is_gpx(self) -> bool:
        return self.path is not None and self.path.name.lower().endswith((".gpx", ".gpx.gz"))

    @property
    def is_recording(self) -> bool:
        """Whether the core's own readers should have the file."""
        if self.features is None:
            return True
        if self.is_gpx:
            # A dragged file brings its empty layers too, and a dialog may pick one of those.
            is_routes = self.table in ("route", "routes", "route_points")
            return self.is_whole_file and not (
                is_routes and next(self.features.getFeatures(), None)
            )
        if not (self.is_whole_file and self.provider == "ogr" and recording_at(str(self.path))):
            return False
        if self.features.wkbType() == Qgis.WkbType.NoGeometry:
            return True
        # Such as KML, whose times GDAL drops. A CRS of the user's choosing is known only to QGIS.
        return self.is_only_layer and self.features.sourceCrs().authid() in ("", "EPSG:4326")


def recording_at(value: Any) -> Path | None:
    """The file, if a parameter's value is plainly the path of a GPS recording.

    QGIS opens those without their times, or not at all, so the core reads them itself.
    """
    if not (isinstance(value, str) and os.path.isfile(value) and is_recording(Path(value))):  # noqa: PTH113
        return None
    if zipfile.is_zipfile(value):
        with zipfile.ZipFile(value) as archive:
            if any(name.lower().endswith((".shp", ".gpkg")) for name in archive.namelist()):
                return None
    return Path(value)


def crs_text(crs: QgsCoordinateReferenceSystem) -> str | None:
    return crs.toWkt(Qgis.CrsWktVariant.Preferred) if crs.isValid() else None


def origin_of(
    definition: QgsProcessingParameterDefinition,
    given: dict[str, Any],
    context: QgsProcessingContext,
) -> Origin:
    value = given[definition.name()]
    # A layer's path, as the dialog passes it, stands for that layer with its edits and its CRS.
    if (path := recording_at(value)) and not _is_open(value, context):
        return Origin(path)
    return layer_origin(definition, given, context)


def layer_origin(
    definition: QgsProcessingParameterDefinition,
    given: dict[str, Any],
    context: QgsProcessingContext,
) -> Origin:
    value = given[definition.name()]
    name, is_part = definition.name(), isinstance(value, QgsProcessingFeatureSourceDefinition)
    layer = QgsProcessingParameters.parameterAsVectorLayer(
        definition, {name: value.source if is_part else value}, context
    )
    if layer is None:
        raise QgsProcessingException(f"{name} cannot be opened as a layer: {value}")
    # Given the address again, QGIS would scan a delimited text file a second time.
    features = QgsProcessingParameters.parameterAsSource(
        definition, {name: value if is_part else layer}, context
    )
    is_restricted = is_part and bool(
        value.selectedFeaturesOnly or value.filterExpression or value.featureLimit >= 0
    )
    parts = QgsProviderRegistry.instance().decodeUri(layer.providerType(), layer.source())
    path, table = Path(parts["path"]) if parts.get("path") else None, parts.get("layerName") or None
    if path and not table and not parts.get("layerId"):
        table = first_table(path)
    return Origin(
        path=path,
        table=table,
        features=features,
        layer_id=layer.id(),
        provider=layer.providerType(),
        crs=crs_text(features.sourceCrs()) or _crs_by_names(path, features),
        is_only_layer=not (table and recording_at(str(path))) or len(_tables(path)) == 1,
        is_whole_file=not is_restricted and _mirrors_its_file(layer, parts),
    )


def first_table(path: Path) -> str | None:
    """The one that a database's bare path stands for."""
    if not format_of(path).is_database:
        return None
    return _tables(path).get(0)


def _tables(path: Path | None) -> dict[int, str]:
    found = QgsProviderRegistry.instance().providerMetadata("ogr").querySublayers(str(path))
    return {each.layerNumber(): each.name() for each in found}


def _crs_by_names(path: Path | None, features: QgsProcessingFeatureSource) -> str | None:
    """Our own sheets of points have no other way to name theirs."""
    is_sheet = path is not None and format_of(path).is_sheet
    is_ours = features.fields().names()[:2] == ["longitude", "latitude"]
    return "EPSG:4326" if is_sheet and is_ours else None


def _is_open(path: str, context: QgsProcessingContext) -> bool:
    layers = context.project().mapLayers().values() if context.project() else ()
    return any(layer.source() == path for layer in layers)


def _mirrors_its_file(layer: QgsVectorLayer, parts: dict[str, Any]) -> bool:
    return not (
        layer.subsetString()
        or layer.isModified()
        or layer.fields().names() != layer.dataProvider().fields().names()
        or any(parts.get(key) for key in ("layerId", "geometryType", "openOptions", "vsiPrefix"))
    )
