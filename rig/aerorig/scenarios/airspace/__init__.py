"""Many aircraft in flight, on channels that they share. See docs/tasks/airspace.md."""
