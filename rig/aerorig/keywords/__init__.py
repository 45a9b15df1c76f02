"""The Robot Framework library."""
