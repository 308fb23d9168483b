"""Files, features and GeoDataFrames to `Tracks` and back."""
