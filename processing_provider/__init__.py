"""The QGIS side: parameters, layers in and out, styles, maps and the report."""
