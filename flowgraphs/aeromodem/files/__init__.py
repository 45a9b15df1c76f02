"""Signals in files: raw I/Q, WAV and SigMF. `formats` reads and writes any of them."""
