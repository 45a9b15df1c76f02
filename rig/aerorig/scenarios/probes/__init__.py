"""Finds out with the scripted peer what a stack offers and accepts, to hold that to a policy."""
