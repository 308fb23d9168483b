import numpy as np
from journeys import journey, tracks_of, without
from qgis.core import (
    QgsMapRendererSequentialJob,
    QgsMapSettings,
    QgsRectangle,
    QgsSingleSymbolRenderer,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QSize

from trajlab.core.cleaning.pipeline import fill_gaps
from trajlab.processing_provider.maps.filled import dashed_where_filled
from trajlab.processing_provider.maps.symbols import line


def test_filled_stretches_are_dashed_and_recorded_ones_solid(tmp_path):
    whole = journey((100, 10))
    gappy = without(without(whole, 20, 40), 60, 90) + np.array([0, 50, 0])
    fill_gaps(tracks_of(whole, gappy)).to_file(tmp_path / "lines.gpkg")
    layer = QgsVectorLayer(str(tmp_path / "lines.gpkg"))
    layer.setRenderer(QgsSingleSymbolRenderer(dashed_where_filled(line("black", 1), layer)))
    settings = QgsMapSettings()
    settings.setLayers([layer])
    settings.setOutputSize(QSize(1000, 100))
    settings.setExtent(QgsRectangle(0, -25, 1000, 75))
    job = QgsMapRendererSequentialJob(settings)
    job.start()
    job.waitForFinished()
    image = job.renderedImage()

    def ink(row):
        dark = [image.pixelColor(column, row).lightness() < 128 for column in range(1000)]
        return np.reshape(dark, (10, -1)).mean(axis=1)

    assert (ink(75) == 1).all()
    assert (ink(25)[[0, 1, 4, 5, 9]] == 1).all()
    assert np.allclose(ink(25)[[2, 3, 6, 7, 8]], 0.55, atol=0.15)
