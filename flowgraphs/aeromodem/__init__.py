"""VDL Mode 2 and HFDL modems in GNU Radio. Usable without the rig."""

import os

# GNU Radio logs to standard output unless told otherwise, and results are printed there.
os.environ.setdefault("GR_CONF_LOG_LOG_FILE", "stderr")
# Below this level, version 3.10.12 tells a new user that its own preferences "failed to open".
os.environ.setdefault("GR_CONF_LOG_LOG_LEVEL", "warn")
