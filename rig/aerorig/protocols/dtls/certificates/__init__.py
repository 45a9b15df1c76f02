"""The certificates and keys that each side presents."""
