"""Measurements, which no test depends on. `python -m benchmarks` runs them."""
