"""Runs Robot Framework suites on a bench, and makes a bundle of evidence of that."""
