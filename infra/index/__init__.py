"""The index of a home's sessions: their operations for the audit, and their text for a search of them all."""
