"""What aeromodem raises."""


class InputError(ValueError):
    """The caller's input is wrong. The message names the cause and the valid choices."""


class RadioError(RuntimeError):
    """A radio, its cable or its host failed. What was received since says nothing of the link."""
