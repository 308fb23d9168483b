"""One run of an algorithm: its thread, its job and its outputs."""
