"""What the rig needs of the air, whether that is a channel model or radios and a cable."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from aeromodem.bursts import Burst, Frame

if TYPE_CHECKING:
    from aeromodem.waveforms import Samples


@dataclass(frozen=True)
class Excerpt:
    """A stretch of what a receiver was given, at its waveform's sample rate."""

    start_s: float
    samples: "Samples"


class Listener(Protocol):
    """A station's side of its radio."""

    @property
    def decodes(self) -> bool:
        """False for a station that only stands for other traffic, and so only senses carrier."""

    def heard(self, frames: Sequence[Frame]) -> None:
        """Take the frames that the receiver found in one burst."""

    def carrier_changed(self, busy: bool) -> None: ...

    def transmission_ended(self) -> None: ...


class Air(Protocol):
    def attach(self, station: str, listener: Listener) -> None: ...

    def transmit(self, station: str, burst: Burst, start_s: float) -> float:
        """Send a burst at `start_s`, and give the time at which it will have left."""

    def confirm(self) -> None:
        """Raise any fault so far that is still on its way, before a result is believed."""

    def excerpt(self, receiver: str, start_s: float, end_s: float) -> Excerpt | None:
        """Give the samples in which a burst sent at those times arrived, if they can be had."""
