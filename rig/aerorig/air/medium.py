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


@dataclass(frozen=True)
class Weakening:
    """A time in which signals are weaker, on top of the channel's own fading."""

    from_s: float
    until_s: float
    depth_db: float | None
    """None is an outage."""


class Weakenings(list[Weakening]):
    def gain_db(self, start_s: float, end_s: float) -> float:
        """A burst that a fade touches is weakened as a whole."""
        return 0.0 - max((f.depth_db or 0.0 for f in self._during(start_s, end_s)), default=0.0)

    def outages(self, start_s: float, end_s: float) -> list[tuple[float, float]]:
        """Give the parts of a burst in which receivers hear nothing."""
        cut = (each for each in self._during(start_s, end_s) if each.depth_db is None)
        return [(max(each.from_s, start_s), min(each.until_s, end_s)) for each in cut]

    def _during(self, start_s: float, end_s: float) -> list[Weakening]:
        return [each for each in self if each.from_s < end_s and start_s < each.until_s]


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
    fades: Weakenings

    def attach(self, station: str, listener: Listener) -> None: ...

    def transmit(self, station: str, burst: Burst, start_s: float) -> float:
        """Send a burst at `start_s`, and give the time at which it will have left."""

    def confirm(self) -> None:
        """Raise any fault so far that is still on its way, before a result is believed."""

    def excerpt(self, receiver: str, start_s: float, end_s: float) -> Excerpt | None:
        """Give the samples in which a burst sent at those times arrived, if they can be had."""
