"""The Python API. `dsh_ebb` exports its names, and the CLI prints what it returns."""
