"""Recall: reading and finding what has left the context."""
