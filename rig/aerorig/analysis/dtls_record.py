"""A DTLS or TLS session as its events tell it. Results and checks see nothing else of it."""

from dataclasses import dataclass, replace
from functools import cached_property

from aerorig.analysis.picks import Pick, PickCounter
from aerorig.analysis.result import HandshakeResult
from aerorig.analysis.wiretap import SEEN_ON_THE_WIRE, read_events
from aerorig.core.errors import LackingError, UsageError
from aerorig.core.ids import SIDES, Side
from aerorig.events import (
    DatagramSent,
    EndpointChanged,
    EndpointRestarted,
    EndpointStepped,
    HandshakeEnded,
    HandshakePlanned,
    Measured,
    MessageReceived,
    ProbesEnded,
    RunEvent,
)
from aerorig.events.records import Kind, SessionRecord
from aerorig.wire.session import DatagramReading, Wire

NO_KEYS = "no key log decrypts this session; see `keylog` in the bench file"
_NO_KIT_KEYS = "no key log decrypts this session, since neither port declares AERORIG_KEY_LOG"


@dataclass
class DtlsRecord:
    record: SessionRecord
    first_contact: "DtlsRecord | None" = None

    def __post_init__(self) -> None:
        self._read: tuple[int, Wire] | None = None

    def of(self, kind: type[Kind]) -> list[Kind]:
        return self.record.of(kind)

    @property
    def is_tls(self) -> bool:
        return self.record.opened.protocol == "tls"

    def require_dtls(self, what: str) -> None:
        if self.is_tls:
            raise UsageError(f"{what} is for DTLS, and this session is TLS over TCP")

    @cached_property
    def planned(self) -> HandshakePlanned:
        return self.of(HandshakePlanned)[0]

    @property
    def ended(self) -> HandshakeEnded:
        return self.of(HandshakeEnded)[0]

    @cached_property
    def result(self) -> HandshakeResult:
        return HandshakeResult.model_validate(self.of(Measured)[0].result)

    @cached_property
    def unreported(self) -> list[Side]:
        """The sides that are known only from the wire, as a user's own command is."""
        return [side for side in SIDES if not self.planned.endpoints[side].reports]

    @cached_property
    def own_stacks(self) -> list[Side]:
        """The sides that are not the agent, whether or not they report."""
        can = self.planned.endpoints
        return [side for side in SIDES if side in self.unreported or can[side].on_kit]

    @cached_property
    def keyless(self) -> list[Side]:
        """The sides that need not log their keys."""
        can = self.planned.endpoints
        return [side for side in SIDES if side in self.unreported or not can[side].logs_keys]

    @property
    def carries_on(self) -> bool:
        """Whether the session is the first contact's, with no handshake of its own."""
        return self.planned.expected.kind == "none"

    @property
    def earlier(self) -> list[RunEvent]:
        """The first contact's events, if this is its session."""
        return self.first_contact.record.events if self.first_contact and self.carries_on else []

    @property
    def events(self) -> list[RunEvent]:
        """All of the DTLS session's, which may have begun in an earlier run."""
        return self.earlier + self.record.events

    @property
    def wire(self) -> Wire:
        """This run's datagrams so far, decrypted."""
        known = sum(len(self.of(kind)) for kind in SEEN_ON_THE_WIRE)
        if self._read is None or self._read[0] != known:
            self._read = known, self._without_first_contact(read_events(self.events))
        return self._read[1]

    @property
    def datagrams(self) -> list[tuple[DatagramSent, DatagramReading]]:
        """Under TLS, a packet that holds only TCP's own business is none of these."""
        read = zip(self.of(DatagramSent), self.wire.datagrams, strict=True)
        return [(sent, reading) for sent, reading in read if reading.size or not self.is_tls]

    @property
    def lacks_keys(self) -> bool:
        """Whether no key log opens the records. An agent's always should, so it is no excuse."""
        if len(self.keyless) < len(SIDES):
            return False
        wire = self.wire
        opened = wire.readable or any(verified is not None for verified in wire.finished.values())
        return wire.dtls is not None and not opened

    @property
    def hides_certificates(self) -> bool:
        return self.wire.dtls == "1.3" and self.lacks_keys

    @property
    def unseen_certificates(self) -> str | None:
        """Say so if the certificates that were asked for, or claimed, went unchecked."""
        expected = self.planned.expected
        if not (expected.certificates_stated and expected.certificates and self.hides_certificates):
            return None
        stated = (f"the {side}'s is {name}" for side, name in expected.certificates.items())
        return (
            f"the certificates can't be seen, so nothing shows that {' and '.join(stated)}: "
            f"{self.why_no_keys}"
        )

    @property
    def why_no_keys(self) -> str:
        return self.wire.obstacle or (NO_KEYS if self.unreported else _NO_KIT_KEYS)

    def since_start(self, side: Side, kind: type[Kind]) -> list[Kind]:
        """Give a side's events of one kind, since it last restarted."""
        found: list[Kind] = []
        for each in self.record.events if self.of(EndpointRestarted) else self.of(kind):
            if isinstance(each, EndpointRestarted | kind) and vars(each)["side"] == side:
                found = [*found, each] if isinstance(each, kind) else []
        return found

    def state(self, side: Side) -> str:
        changes = self.since_start(side, EndpointChanged)
        return changes[-1].state if changes else "handshaking"

    def timer_runs(self, side: Side) -> bool:
        return any(each.timer_runs for each in self.since_start(side, EndpointStepped)[-1:])

    def received(self, side: Side) -> bytes:
        return b"".join(each.data for each in self.since_start(side, MessageReceived))

    @property
    def endings(self) -> list[EndpointChanged]:
        """The sides' failures and closures, in the order in which they happened."""
        restarted_s = {each.side: each.time_s for each in self.of(EndpointRestarted)}
        ends = (
            each
            for each in self.of(EndpointChanged)
            if each.state != "established" and each.time_s >= restarted_s.get(each.side, 0)
        )
        return sorted(ends, key=lambda each: each.happened_s)

    def picked(self, pick: Pick) -> list[tuple[int, DatagramSent]]:
        """Apply a pick to the datagrams that DTLS has sent so far. Each comes with its number."""
        self.require_dtls("picking datagrams")
        counter, readings, found = PickCounter(pick), iter(self.wire.datagrams), []
        if counter.needs_keys and self.lacks_keys:
            raise LackingError(self.why_no_keys)
        for each in self.record.events:
            if isinstance(each, ProbesEnded):
                counter.handshake_over()
            elif isinstance(each, DatagramSent):
                reading = next(readings)
                if each.copy_of is None and (number := counter.take(each.sender, reading)):
                    found.append((number, each))
        return found

    def _without_first_contact(self, whole: Wire) -> Wire:
        """A session that carried on has the first contact's terms, without its traffic."""
        if not (self.first_contact and self.carries_on):
            return whole
        first = self.first_contact.wire
        before = len(first.datagrams)
        return replace(
            whole,
            datagrams=whole.datagrams[before:],
            messages=[each for each in whole.messages if each.datagram >= before],
            alerts=[each for each in whole.alerts if each.datagram >= before],
            application_data={
                side: whole.application_data[side][len(first.application_data[side]) :]
                for side in SIDES
            },
        )
