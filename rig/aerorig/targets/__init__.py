"""The agent's protocol, and the transports that reach an agent."""
