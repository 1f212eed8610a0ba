"""Incremental folds from the host's events to state."""
