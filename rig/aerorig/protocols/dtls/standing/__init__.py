"""DTLS for a whole flight: one connection after another, as links and the server come and go."""
