"""Benchmarks of speed and quality. Run them with `./run bench`."""
