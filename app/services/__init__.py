"""Use cases. Each returns data, which the engine, the CLI or the Python API then presents."""
