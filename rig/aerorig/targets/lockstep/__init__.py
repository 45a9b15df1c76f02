"""Holds an unmodified program on this PC to the simulated clock. docs/live.md says how."""
