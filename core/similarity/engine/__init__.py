"""Computes many pairs at once, on threads or on a Dask cluster."""
