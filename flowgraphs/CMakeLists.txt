# The modems' signal processing and GNU Radio blocks.
