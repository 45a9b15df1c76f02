"""What aeromodem raises."""


class InputError(ValueError):
    """The caller's input is wrong. The message names the cause and the valid choices."""
