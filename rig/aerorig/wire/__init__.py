"""DTLS records, as seen from outside."""
