"""TLS over Linux's own TCP. It shares its profile, plan and verdict with DTLS."""
