"""Works out the bytes that go on the link in place of a flight's own."""

from collections.abc import Iterator
from functools import cached_property

from aerorig.analysis.picks import RECORD_KINDS
from aerorig.core.errors import UsageError
from aerorig.protocols.dtls.faults.flights import HeldFlight
from aerorig.protocols.dtls.faults.kinds import Alter, Corrupt
from aerorig.wire import parts
from aerorig.wire.editing import Editor
from aerorig.wire.hellos import message_name
from aerorig.wire.reassembly import Heading, WholeMessage

_AUTHENTICATING = ("Certificate", "CertificateVerify")
"""After one of these is altered, its sender's Finished is made to match. Otherwise the Finished
would give the change away, and hide a peer that never checked the message itself."""


class Alterations:
    def __init__(self, flight: HeldFlight) -> None:
        self._flight = flight
        self._bodies: dict[Heading, bytes] = {}

    def alter(self, fault: Alter) -> Iterator[tuple[int, int, str]]:
        """Give each changed datagram's place in the flight, its message's number, and words."""
        editor, name = self._editor, fault.pick.message
        for number, message in self._picked(fault):
            heading = message.heading
            try:
                body, change = parts.altered(
                    heading.type,
                    self._bodies.get(heading, message.body),
                    editor.hello,
                    fault.part,
                    fault.byte,
                )
            except parts.NoSuchPartError as error:
                raise UsageError(f"can't alter the {heading.sender}'s {name}: {error}") from None
            finished = editor.matching_finished(message, body) if name in _AUTHENTICATING else {}
            self._bodies |= {heading: body, **finished}
            for place, payload in enumerate(self._flight.payloads):
                index = self._flight.first_index + place
                if editor.rewrite(index, {heading: body}) != payload:
                    yield place, number, f"{name} altered: {change}"
                if editor.rewrite(index, finished) != payload:
                    yield place, 0, f"Finished made to match the altered {name}"

    def payload(self, place: int) -> bytes:
        if not self._bodies:
            return self._flight.payloads[place]
        return self._editor.rewrite(self._flight.first_index + place, self._bodies)

    def corrupt(self, fault: Corrupt, place: int, payload: bytes) -> tuple[bytes, str]:
        """The byte counts within the picked message's record, or else within the datagram."""
        span, name = range(len(payload)), fault.pick.message
        name = name if name in RECORD_KINDS else None
        if name:
            index = self._flight.first_index + place
            span = self._editor.record_span(index, RECORD_KINDS[name]) or span
        where = f"its {name} record" if name else "it"
        if not -len(span) <= fault.byte < len(span) or span[fault.byte] >= len(payload):
            raise UsageError(f"can't corrupt byte {fault.byte}: {where} has {len(span)} bytes")
        change = f"corrupted in byte {fault.byte % len(span)} of {where}"
        return parts.flipped(payload, span[fault.byte]), change

    def _picked(self, fault: Alter) -> Iterator[tuple[int, WholeMessage]]:
        pick = fault.pick
        fitting = (
            each
            for each in self._editor.messages
            if message_name(each.heading.type, each.body) == pick.message
            and pick.sender in (None, each.heading.sender)
        )
        for number, message in enumerate(fitting, 1):
            own = message.heading.sender == self._flight.view.side
            if own and (number in pick.numbers or not pick.numbers):
                yield number, message

    @cached_property
    def _editor(self) -> Editor:
        return Editor(self._flight.view.datagrams, self._flight.view.keys)
