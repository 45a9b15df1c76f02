"""The event log, and the files derived from it."""
