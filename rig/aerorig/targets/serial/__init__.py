"""A board's shell, and its agent, over a serial console."""
