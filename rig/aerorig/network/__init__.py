"""A run: its nodes, and the links that join them."""
