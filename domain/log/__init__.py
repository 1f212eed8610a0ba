"""The host's log: its events, the surface they fold into, and the rules for writing to it."""
