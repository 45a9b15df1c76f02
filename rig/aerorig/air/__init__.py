"""What carries bursts from one station to the others."""
