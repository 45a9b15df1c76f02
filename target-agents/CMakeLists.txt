# The PC's agent.
