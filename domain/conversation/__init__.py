"""A conversation as we see it: its events, its messages, their refs, and the edits that we can make."""
