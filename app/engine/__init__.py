"""The process behind the shim: it replays sessions and answers with events to append."""
