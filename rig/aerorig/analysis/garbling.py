"""Finds application data that a user's own stack sent otherwise than it was given."""

import re
from collections.abc import Iterator

from aerorig.analysis.dtls_record import DtlsRecord
from aerorig.core.ids import SIDES, other
from aerorig.events import MessageSent

_SHOWN_BYTES = 40


def garblings(dtls: DtlsRecord) -> Iterator[str]:
    """What such a stack sent is known from the agent that took it, or else from the wire."""
    endpoints = dtls.planned.endpoints
    for side in (side for side in SIDES if not endpoints[side].binary):
        peer, echoes = other(side), not endpoints[side].sends
        if endpoints[peer].binary:
            data = dtls.received(peer)
        else:
            data = b"".join(dtls.wire.application_data[side])
        given = [e.data for e in dtls.of(MessageSent) if e.side == (peer if echoes else side)]
        if echoes and (stray := _beyond_an_echo(data, given)):
            yield f"the {side} sent back what it was not given: {stray[:_SHOWN_BYTES]!r}"
        elif not echoes and (line := _spoilt_line(data, given)):
            yield f"the {side} added to the line {line[:_SHOWN_BYTES]!r}, or sent it twice"


def _beyond_an_echo(data: bytes, given: list[bytes]) -> bytes:
    """Messages may be lost or out of order, and the last may not be whole yet."""
    left = list(given)
    while data and not b"".join(left).startswith(data):
        fitting = [each for each in left if data.startswith(each)]
        if not fitting:
            return b"" if any(each.startswith(data) for each in left) else data
        left.remove(message := max(fitting, key=len))
        data = data[len(message) :]
    return b""


def _spoilt_line(data: bytes, given: list[bytes]) -> bytes | None:
    """A stack may send whole lines of its own too, such as a greeting."""

    def places(line: bytes, text: bytes) -> tuple[int, int]:
        whole = len(re.findall(rb"(?<![^\n])" + re.escape(line), text))
        return whole, text.count(line) - whole

    for line in dict.fromkeys(given):
        (whole, in_part), allowed = places(line, data), places(line, b"".join(given))
        if whole > allowed[0] or (in_part > allowed[1] and whole < allowed[0]):
            return line
    return None
