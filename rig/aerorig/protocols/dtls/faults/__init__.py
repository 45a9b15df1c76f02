"""Faults that the rig injects between an endpoint and its link."""
