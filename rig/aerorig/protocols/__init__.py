"""What a session between two nodes can speak."""
