"""Draws the streets that the trips follow, with no road layer."""
