"""The events of a session whose datagrams are whole IP packets, between two namespaces."""

from typing import Literal

from aerorig.core.ids import Side
from aerorig.events.of_runs import RunEvent


class TunnelOpened(RunEvent):
    """The payload of each of this session's datagrams is an IP packet, with its own headers.

    The settings are as the kernel gave them back, and are the same on both sides.
    """

    event: Literal["tunnel-opened"] = "tunnel-opened"
    kernel: str
    mtu: int
    initial_window: int
    congestion_control: str
    tcp: dict[str, str]
    """Sysctls of `net.ipv4`."""


class PacketTimed(RunEvent):
    """The rig has handed a packet to the far side's kernel."""

    event: Literal["packet-timed"] = "packet-timed"
    datagram: int
    sender: Side
    sent_s: float
    """The sending kernel's own time stamp."""
    due_s: float
    """When a rig that took no time itself would have handed it over."""
    delivered_s: float


class ProgramHeldUp(RunEvent):
    """A side's program was ready to run, and the PC had no CPU free for it."""

    event: Literal["program-held-up"] = "program-held-up"
    side: Side
    for_s: float
