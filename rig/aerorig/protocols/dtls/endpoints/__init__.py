"""The kinds of endpoint: the agent, stepped or live, and a user's own stack."""
