"""The VHF link layer: AVLC over p-persistent CSMA."""
