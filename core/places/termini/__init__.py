"""Cutting logs that keep shuttling or circling into their runs and laps."""
