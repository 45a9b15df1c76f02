"""The one error that reading or sealing evidence raises."""


class EvidenceError(ValueError):
    """A key, a catalogue or a folder is not what it should be. The message names the cause."""
