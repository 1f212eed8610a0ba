"""Measurements on the real host. Run one with `uv run python -m benchmarks.NAME --help`."""
