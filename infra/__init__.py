"""Adapters: log files, the event store, stdio, profiles and the audit index."""
