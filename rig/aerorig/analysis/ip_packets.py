"""The IP packets of a session that ran between two namespaces."""

from dataclasses import dataclass

from aerorig.core.ids import Side
from aerorig.events import DatagramSent, PacketTimed
from aerorig.events.records import Record


@dataclass(frozen=True)
class IpPacket:
    number: int
    sender: Side
    octets: bytes
    sent_s: float
    delivered_s: float | None
    """None if it was dropped or lost, or was still on its way at the end."""
    dropped: bool
    """Whether the rig lost it on purpose."""


def ip_packets(record: Record) -> list[IpPacket]:
    """Give them in the order in which they were sent."""
    delivered = {each.datagram: each.delivered_s for each in record.of(PacketTimed)}
    packets = (
        IpPacket(
            sent.datagram,
            sent.sender,
            sent.on_link,
            sent.happened_s,
            delivered.get(sent.datagram),
            sent.dropped,
        )
        for sent in record.of(DatagramSent)
    )
    return sorted(packets, key=lambda packet: packet.sent_s)
