"""Tiers: summary blocks, the rules of `compress`, and reminders."""
