"""What a station looks like on a channel that many share: it has links to any number of peers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from aerorig.links.station import Output, Transmit


@dataclass(frozen=True)
class Addressed:
    """A burst, and the peers that it has frames for. None stands for every aircraft."""

    transmit: Transmit
    to: tuple[int, ...] | None


@dataclass(frozen=True)
class Sighted:
    """A ground station was heard, and can be asked for a link."""


@dataclass(frozen=True)
class Called:
    """A ground station has lost its link with this aircraft, and asks it to make another."""


HubOutput = Addressed | tuple[int, Output | Sighted | Called]
"""A burst, or a peer's address and what there is to say of that peer."""


class Hub(Protocol):
    """It is driven as a `Station` is. Peers go by their addresses."""

    def connect(self, peer: int, now_s: float, *, handoff: bool) -> None:
        """Have an aircraft ask a ground station for a link."""

    def forget(self, peer: int) -> None:
        """Drop the link and its queue, without a word to the peer."""

    def send(self, peer: int, packet: bytes, now_s: float) -> None: ...

    def receive(self, frames: Sequence[bytes], start_s: float, now_s: float) -> None: ...

    def carrier_changed(self, busy: bool, now_s: float) -> None:
        """Take a change, which may lie in the past. They come in their order."""

    def transmission_ended(self, now_s: float) -> None: ...

    def poll(self, now_s: float) -> list[HubOutput]: ...

    @property
    def contending(self) -> bool:
        """Whether it needs every change of the carrier, and not only the present state."""

    def deadline_s(self, quiet_from_s: float) -> float | None:
        """When `poll` is next due, if the channel is idle from `quiet_from_s` on."""
