"""Shakes: what they select, what they leave behind, and their lifecycle."""
