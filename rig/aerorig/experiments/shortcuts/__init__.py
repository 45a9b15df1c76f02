"""Shorter handshakes. See docs/shortcuts.md."""
