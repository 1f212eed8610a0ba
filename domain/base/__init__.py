"""What every other part builds on: frozen models, errors, text and times."""
