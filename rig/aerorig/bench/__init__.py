"""The bench: its file, and the targets and links that it puts together."""
