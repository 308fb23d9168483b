"""The methods of TrajLab: arrays in, arrays out, no QGIS."""
