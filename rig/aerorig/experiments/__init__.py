"""What is done on a bench: a handshake, a message exchange, a suite run."""
