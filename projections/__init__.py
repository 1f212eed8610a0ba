"""Projections: they fold events, one at a time, into state. Nothing else writes state."""
