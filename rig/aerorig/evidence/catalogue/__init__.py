"""Reads catalogues of requirements."""
