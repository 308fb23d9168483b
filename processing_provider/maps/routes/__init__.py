"""Routes on a map and on their cards."""
