"""What people read, derived from the event log."""
