"""Pressure on the window: how full it is, when to remind the model, and when to free space unasked."""
