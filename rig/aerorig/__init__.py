"""Measures and verifies post-quantum DTLS over aeronautical radio links."""
