"""The JavaScript plugin that DSH loads, and the manifest that tells it what to register."""
