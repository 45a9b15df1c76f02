"""Reads other people's captures: from a file to its packets, its UDP datagrams and its sessions."""
