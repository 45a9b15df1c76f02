"""What a DTLS stack may offer and accept, and where a handshake departs from that."""
