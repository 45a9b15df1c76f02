"""Generates the manual's reference pages from the code. `make manual` runs it."""
