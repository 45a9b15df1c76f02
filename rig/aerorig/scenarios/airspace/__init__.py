"""Many aircraft in flight, on channels that they share. See docs/airspace.md."""
