"""Work on a Dask cluster, where the user names one."""
