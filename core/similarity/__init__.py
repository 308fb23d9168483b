"""Measures, the pair engine, lower bounds and search."""
