"""A DTLS peer that follows a script, and so can break the protocol.

See docs/reference/conformance.md.
"""
