"""Runs a matrix of configurations many times, and sums the runs up."""
