"""The `dsh-ebb` command."""
