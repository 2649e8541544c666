"""Timings, as ratios to a baseline measured in the same run. See `python -m benchmarks --help`."""
