"""The HFDL link layer: TDMA slots, logon, and reliable transfer of packets."""
