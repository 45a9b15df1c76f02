"""Sealed messages from a crypto partition. See docs/partition.md."""
