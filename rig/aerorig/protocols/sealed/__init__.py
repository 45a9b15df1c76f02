"""Sealed messages from the crypto partition, which need no handshake."""
