"""DTLS: its settings, its endpoints and the faults that it can be given."""
