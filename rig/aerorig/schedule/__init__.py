"""The scheduler that drives every state machine, and its clock."""
