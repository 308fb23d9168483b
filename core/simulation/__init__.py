"""Seeded, simulated recordings with their truth, for the sample, the tests and the benchmarks."""
