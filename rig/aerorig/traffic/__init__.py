"""Sources of the messages that sessions carry."""
