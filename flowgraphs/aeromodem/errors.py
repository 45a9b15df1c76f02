"""What aeromodem raises."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from aeromodem.waveforms import Samples


class InputError(ValueError):
    """The caller's input is wrong. The message names the cause and the valid choices."""


class RadioError(RuntimeError):
    """A radio, its cable or its host failed. What was received since says nothing of the link."""


class LateError(RadioError):
    """The host did not hand a burst, or all of it, to its radio in time."""


class LoopTestError(RadioError):
    """The weak burst with which radios are opened showed them to be unfit."""

    samples: "Samples | None" = None
    """What the receiver was given around that burst, at its waveform's rate."""
