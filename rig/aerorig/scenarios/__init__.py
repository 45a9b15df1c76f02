"""What the rig measures. Each scenario builds a run, and waits for its end."""
