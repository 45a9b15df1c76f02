"""TLS over TCP, read into the same terms as DTLS."""
