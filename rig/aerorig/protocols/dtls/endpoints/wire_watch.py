"""Reads the state of a stack that reports nothing from the wire, and from its key log."""

from collections.abc import Iterator
from typing import NamedTuple

from aerorig.analysis.completion import completion_s, looks_complete
from aerorig.analysis.wiretap import SEEN_ON_THE_WIRE, read_events
from aerorig.core.ids import Side, other
from aerorig.events import (
    DatagramDelivered,
    DatagramSent,
    EndpointChanged,
    EndpointRestarted,
    FaultInjected,
)
from aerorig.protocols.dtls.endpoints.base import Wiring
from aerorig.protocols.dtls.endpoints.session_keys import SessionKeys
from aerorig.protocols.dtls.endpoints.stack_port import CLIENT_HELLO
from aerorig.targets.messages import EndpointState
from aerorig.wire.session import Wire


class Change(NamedTuple):
    state: EndpointState
    error: str | None = None
    at_s: float | None = None


class WireWatch:
    def __init__(self, side: Side, wiring: Wiring) -> None:
        self.any_alert = False
        self._side, self._wiring, self._record = side, wiring, wiring.record
        self._keys = SessionKeys(side, wiring.record)
        self._keys_read = (b"", 0)
        self._counts: dict[type, int] = {}
        self._wire: Wire | None = None
        self._first_datagram = 0

    def start_afresh(self) -> None:
        """The stack has restarted, so the alerts so far were another session's."""
        self.any_alert, self._first_datagram = False, len(self._record.of(DatagramSent))

    def take_keys(self, keylog: bytes) -> None:
        sent = self._record.of(DatagramSent)
        if (keylog, len(sent)) == self._keys_read:
            return
        self._keys_read = keylog, len(sent)
        hellos = b"".join(each.payload for each in sent if CLIENT_HELLO.match(each.payload))
        self._keys.take(keylog, hellos)

    def changes(self) -> Iterator[Change]:
        """Give what the wire newly shows. The wire is read again only if something was added."""
        record = self._record
        counts: dict[type, int] = {kind: len(record.of(kind)) for kind in SEEN_ON_THE_WIRE}
        news = {kind for kind in counts if counts[kind] != self._counts.get(kind, 0)}
        is_news, self._counts = bool(news), counts
        # Unless a fault has parted the sides' views, an arrival changes no reading.
        if news - {DatagramDelivered} or (news and record.of(FaultInjected)):
            self._wire = read_events(record.events)
        if not (wire := self._wire):
            return
        if self._state == "handshaking" and (done := self._completion(wire, is_news=is_news)):
            yield done
        for alert in wire.alerts if is_news else ():
            if alert.datagram < self._first_datagram:
                continue
            self.any_alert = True
            if alert.sender == self._side and self._state in ("handshaking", "established"):
                at_s = record.of(DatagramSent)[alert.datagram].time_s
                if alert.fatal:
                    yield Change("failed", f"sent the alert {alert.name}", at_s)
                elif alert.name == "close_notify":
                    yield Change("closed", at_s=at_s)
        if self._state == "handshaking" and self._client_is_done:
            yield Change("established")

    @property
    def _state(self) -> EndpointState:
        return self._wiring.endpoints[self._side].state

    def _completion(self, wire: Wire, *, is_news: bool) -> Change | None:
        if restarts := self._record.of(EndpointRestarted):
            return Change("established") if self._done_again(wire, restarts[-1].time_s) else None
        if not is_news:
            return None
        if (done_s := completion_s(self._record, wire)) is not None:
            return Change("established", at_s=done_s)
        unseen = wire.finished["server"] is None and not self._peer_reports
        return Change("established") if unseen and looks_complete(self._record, wire) else None

    def _done_again(self, wire: Wire, restarted_s: float) -> bool:
        """A side that restarted can verify only a Finished of the handshake since then."""
        if self._wiring.path.datagrams_in_transit or self._wiring.injector.busy:
            return False
        if self._peer_reports or any(each is not None for each in wire.finished.values()):
            return all(wire.finished.values())
        return any(
            sent.sender == "server" and "ChangeCipherSpec" in reading.message_names
            for sent, reading in zip(self._record.of(DatagramSent), wire.datagrams, strict=True)
            if sent.time_s > restarted_s
        )

    @property
    def _peer_reports(self) -> bool:
        return self._wiring.endpoints[other(self._side)].abilities.reports

    @property
    def _client_is_done(self) -> bool:
        """A client is done only once its server is, unless that has restarted since."""
        if self._side == "client" or self._wiring.endpoints["client"].state != "established":
            return False
        restarts = [each for each in self._record.of(EndpointRestarted) if each.side == "server"]
        done = [each for each in self._record.of(EndpointChanged) if each.side == "client"]
        return not restarts or done[-1].time_s > restarts[-1].time_s
