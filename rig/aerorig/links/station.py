"""What every link layer looks like to the rest of the rig."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol


@dataclass(frozen=True)
class Transmit:
    """Put one burst on the air. The station hears nothing until it has ended."""

    frames: tuple[bytes, ...]
    """AVLC frames with their FCS, or one HFDL PDU."""
    start_s: float
    """When its first sample leaves: at least the host's transmit lead from now."""
    labels: tuple[str, ...]
    """A few words on each frame for the event log, such as ``I 3 poll``."""
    resent_frames: int = 0
    """How many of its frames, or HFDL segments, have been on the air before."""
    bit_rate: int | None = None
    """With ``slots``, the HFDL mode."""
    slots: int | None = None
    packets_abandoned: int = 0
    """How many packets end in this burst and will never be resent, so that they may be lost."""


@dataclass(frozen=True)
class Delivered:
    """A whole packet has arrived from the peer, once and in order."""

    packet: bytes


@dataclass(frozen=True)
class LinkUp:
    """This station can now send and receive packets."""


@dataclass(frozen=True)
class LinkDown:
    """This station has given the link up, and has dropped what it had queued."""

    reason: str


@dataclass(frozen=True)
class Notice:
    """Something for the event log, such as a timer's expiry or a change of rate."""

    what: str
    details: Mapping[str, str | int | float] = field(default_factory=dict)


Output = Transmit | Delivered | LinkUp | LinkDown | Notice


class Station(Protocol):
    """One end of a link.

    The driver gives it every input of an instant, then calls `poll`, and calls `poll` again at
    `deadline_s`. So the packets of one flight are all queued before any is sent.
    """

    def connect(self, now_s: float) -> None:
        """Start: the aircraft sets the link up, the ground answers. Valid again after LinkDown."""

    def send(self, packet: bytes, now_s: float) -> None:
        """Queue a packet of 1 to 65,535 octets. It waits until the link is up."""

    def receive(self, frames: Sequence[bytes], start_s: float, now_s: float) -> None:
        """Take the frames that the modem decoded from the burst that began at `start_s`."""

    def carrier_changed(self, busy: bool, now_s: float) -> None:
        """Take note that another station's signal has appeared, or that the last has gone."""

    def transmission_ended(self, now_s: float) -> None:
        """Take note that this station's own burst has left."""

    def poll(self, now_s: float) -> list[Output]:
        """Run the timers that are due, and hand over everything that has come of the inputs."""

    @property
    def deadline_s(self) -> float | None:
        """When `poll` is next due with no further input. Later than the last poll."""

    @property
    def idle(self) -> bool:
        """Whether everything queued has been acknowledged, and no acknowledgement is owed."""


@dataclass(frozen=True)
class DtlsFlight:
    """Packets that one side queues at one instant."""

    sender: str
    packet_sizes: tuple[int, ...]


class LinkLayer(Protocol):
    """A link layer's parameters, and what follows from them."""

    def stations(self, seed: int, lead_s: float) -> dict[str, Station]:
        """Make fresh stations: `AIRCRAFT`, `GROUND`, and any that stand for other traffic."""

    def delivery_bound_s(self, flight: DtlsFlight, lead_s: float) -> float:
        """Bound the time from queueing a flight to the delivery of its last packet.

        It holds on a channel that loses nothing to noise, also when the flight is queued just as
        the peer's flight has been delivered. DTLS retransmission timers are built on it.
        """

    def setup_bound_s(self, lead_s: float) -> float:
        """Give the time after which a link that hasn't come up, retries included, never will."""
