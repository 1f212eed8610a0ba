"""Recall: refs, and reading or finding what has left the surface."""
