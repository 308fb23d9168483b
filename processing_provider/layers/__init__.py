"""QGIS layers to `Features` and back."""
