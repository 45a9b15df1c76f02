"""What every board needs, however it is reached: its agent, its identity, its log and its power."""
