"""Where an input's features come from, and the quickest right way to get at them."""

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

from ...core.io.settings import RECORDING_SUFFIXES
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
        is_bare_table = (
            self.provider == "ogr" and self.features.wkbType() == Qgis.WkbType.NoGeometry
        )
        return self.is_whole_file and is_bare_table and recording_at(str(self.path)) is not None


def recording_at(value: Any) -> Path | None:
    """The file, if a parameter's value is plainly the path of a GPS recording.

    QGIS opens those without their times, or not at all, so the core reads them itself.
    """
    if not (
        isinstance(value, str)
        and value.lower().endswith(RECORDING_SUFFIXES)
        and Path(value).is_file()
    ):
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
        crs=crs_text(features.sourceCrs()),
        is_whole_file=not is_restricted and _mirrors_its_file(layer, parts),
    )


def first_table(path: Path) -> str | None:
    """The one that a database's bare path stands for."""
    if not format_of(path).is_database:
        return None
    tables = QgsProviderRegistry.instance().providerMetadata("ogr").querySublayers(str(path))
    return next((each.name() for each in tables if each.layerNumber() == 0), None)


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
