"""Tiers of summaries: their layout, what `compress` accepts, and the blocks that it writes."""
