"""VDL Mode 2 and HFDL modems in GNU Radio. Usable without the rig."""
