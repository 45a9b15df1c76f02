"""The modems on USRPs, through gr-uhd. docs/reference/radios.md describes the flowgraph.

Nothing here asks whether it is safe to transmit: that is for the caller to settle first.
"""

import os

# UHD greets on standard error, and prints a letter for each fault that RadioError names in full.
os.environ.setdefault("UHD_LOG_CONSOLE_LEVEL", "warning")
os.environ.setdefault("UHD_LOG_FASTPATH_DISABLE", "1")
