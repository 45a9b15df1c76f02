"""Ways to shorten a handshake."""
