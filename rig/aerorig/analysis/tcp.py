"""When a TCP connection's packets left and arrived, and how many trips lay before each."""

from collections.abc import Sequence
from dataclasses import dataclass

from aerorig.core.ids import SIDES, Side
from aerorig.events import DatagramDelivered, DatagramSent, PacketTimed, RunEvent
from aerorig.wire.readings import OverTcp
from aerorig.wire.tcp import Receipt, Segment


@dataclass(frozen=True)
class Crossing:
    number: int
    segment: Segment
    sent_s: float
    arrived_s: float | None
    """None if it was lost or damaged, or is still on its way."""
    trips: int
    """One more than the most of any packet that its sender had been given by then.

    So it is the longest chain of one-way trips that ends with this packet. The first SYN has 1.
    """


def crossings(events: Sequence[RunEvent], tcp: OverTcp) -> list[Crossing]:
    """Give the connection's packets, in the order in which they were sent."""
    intact = {
        each.datagram for each in events if isinstance(each, DatagramDelivered) and each.intact
    }
    arrivals_s = {
        each.datagram: each.delivered_s
        for each in events
        if isinstance(each, PacketTimed) and each.datagram in intact
    }
    packets = zip((e for e in events if isinstance(e, DatagramSent)), tcp.segments, strict=True)
    own = {sent.datagram: (sent.happened_s, segment) for sent, segment in packets if segment}
    moments = sorted(
        [(sent_s, False, number) for number, (sent_s, _) in own.items()]
        + [(at_s, True, number) for number, at_s in arrivals_s.items() if number in own]
    )
    found: dict[int, Crossing] = {}
    heard = dict.fromkeys(SIDES, 0)
    """The most trips of any packet that has arrived from each side."""
    for time_s, is_arrival, number in moments:
        segment = own[number][1]
        if is_arrival:
            heard[segment.sender] = max(heard[segment.sender], found[number].trips)
        else:
            before = heard["server" if segment.sender == "client" else "client"]
            found[number] = Crossing(number, segment, time_s, arrivals_s.get(number), before + 1)
    return list(found.values())


@dataclass(frozen=True)
class Arrival:
    time_s: float
    trips: int


def arrival(crossed: list[Crossing], sender: Side, size: int | None) -> Arrival | None:
    """Say when the first `size` bytes of a side's stream had all arrived, if they have."""
    arrived = [
        (each.arrived_s, each.number, each)
        for each in crossed
        if each.segment.sender == sender and each.segment.size and each.arrived_s is not None
    ]
    receipt, trips = Receipt(), 0
    for time_s, _, each in sorted(arrived) if size else ():
        if each.segment.end > receipt.size and each.segment.start < (size or 0):
            trips = max(trips, each.trips)
        if receipt.add(each.segment) and receipt.size >= (size or 0):
            return Arrival(time_s, trips)
    return None
