"""Gives each side a retransmission timer that covers its own flight and the answer to it.

OpenSSL starts the timer before it writes a flight, and stops it only when it has read the peer's
whole reply. The flights' sizes come from a rehearsal, so they hold for any profile.
"""

import itertools
import math

from aerorig.bench.link_settings import Link
from aerorig.core.errors import ImpossibleError, UsageError
from aerorig.core.ids import SIDES, STATION_OF, Side, other
from aerorig.links.headers import HEADER_BYTES
from aerorig.links.station import DtlsFlight
from aerorig.protocols.dtls.plan import Plan
from aerorig.protocols.dtls.profile import LONGEST_TIMER_S
from aerorig.protocols.dtls.shortcuts.options import NOT_IN_OPENSSL
from aerorig.targets.agent import Agent
from aerorig.targets.caller import RefusedError

Flights = list[tuple[Side, list[int]]]
"""Who sends each flight, and the sizes of its datagrams."""

MARGIN = 1.1
"""Covers what the links' bounds leave out: path delay, and the targets' CPU time."""
OWN_STACK_MARGIN = 2.0
"""Another stack may send more than was rehearsed: its authority's certificate, or a ticket."""
_SIGNATURE_SLACK_BYTES = 64
"""ECDSA and Falcon signatures vary in length, so the real flight may be longer than rehearsed."""


def rehearse(certificate_agent: Agent, plan: Plan) -> Flights:
    """Run the handshake inside one agent, with no link and no time passing."""
    try:
        for side in SIDES:
            fields = plan.endpoint(side, None)
            if peers := plan.credentials.get(other(side)):
                fields["trust"] = fields["trust"] + peers.stand_in_trusts
            for key in NOT_IN_OPENSSL:
                fields.get("shortcuts", {}).pop(key, None)
            certificate_agent.open(side, **fields | {"measure_memory": False})
    except RefusedError as refusal:
        raise UsageError(f"DTLS settings: {refusal.reason}") from None
    return list(zip(itertools.cycle(SIDES), certificate_agent.rehearse(*SIDES)))


def choose_timers(
    plan: Plan, flights: Flights, link: Link, margin: float = MARGIN
) -> dict[Side, float | None]:
    """Give each side's first timeout, or None for OpenSSL's stock timer."""
    timer = plan.profile.timer
    if timer != "link":
        return dict.fromkeys(SIDES, None if timer == "stock" else timer)
    needed_s = _needed_s(flights, link)
    if max(needed_s.values()) > LONGEST_TIMER_S:
        largest = max(sum(sizes) for _, sizes in flights)
        raise ImpossibleError(
            f"a flight of {largest:,} bytes and its counterpart can take "
            f"{max(needed_s.values()):,.0f} s on this {link.name} link, and OpenSSL's "
            f"retransmission timer covers at most {LONGEST_TIMER_S:,} s; choose smaller keys or "
            "certificates, a larger MTU, or a faster link"
        )
    fitting = fitting_timers(flights, link, margin)
    return {side: min(timer_s, LONGEST_TIMER_S) for side, timer_s in fitting.items()}


def fitting_timers(flights: Flights, link: Link, margin: float) -> dict[Side, float]:
    stretch = margin * link.timer_factor
    return {side: math.ceil(s * stretch + 0.5) for side, s in _needed_s(flights, link).items()}


def _needed_s(flights: Flights, link: Link) -> dict[Side, float]:
    flight_s = [_delivery_bound_s(sender, sizes, link) for sender, sizes in flights]
    needed_s = dict.fromkeys(SIDES, 1.0)
    for (sender, _), both_s in zip(flights, itertools.pairwise([*flight_s, 0.0]), strict=True):
        needed_s[sender] = max(needed_s[sender], sum(both_s))
    return needed_s


def _delivery_bound_s(sender: Side, sizes: list[int], link: Link) -> float:
    """Any flight may be its sender's first, whose compressed headers are larger."""
    datagrams = enumerate((*sizes, _SIGNATURE_SLACK_BYTES))
    packets = tuple(size + HEADER_BYTES[link.header_form(place)] for place, size in datagrams)
    beyond_s = link.ground_delay_s + 2 * link.processing_s(STATION_OF[other(sender)])
    return link.delivery_bound_s(DtlsFlight(STATION_OF[sender], packets), link.tx_lead_s) + beyond_s
