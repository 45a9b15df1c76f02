"""What aircraft and controllers say to each other, and how long that may take."""
