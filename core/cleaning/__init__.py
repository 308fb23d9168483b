"""Cleaning steps, each from `Tracks` to `Tracks`."""
