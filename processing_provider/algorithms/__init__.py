"""One thin class an algorithm: read the parameters, call the core, write."""
