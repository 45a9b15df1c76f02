"""Carries the traffic of users' programs over a link in real time: UDP, or any IP through TUN."""
