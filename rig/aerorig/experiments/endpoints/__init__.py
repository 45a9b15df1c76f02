"""One side of a session: the agent, stepped or live, or another DTLS stack."""
