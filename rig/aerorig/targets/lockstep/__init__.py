"""Holds an unmodified program on this PC to the simulated clock. docs/design/clocks.md says how."""
