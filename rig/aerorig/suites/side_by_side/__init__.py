"""Runs independent tests at once, in processes of their own, into one bundle."""
