"""Carries any program's UDP over a link."""
