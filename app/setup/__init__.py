"""Putting the plugin into DSH: `install`, `doctor` and the patch for the Python SDK."""
