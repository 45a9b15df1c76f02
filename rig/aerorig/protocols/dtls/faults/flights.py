"""Takes the endpoints' datagrams, and hands them on a flight at a time."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Protocol

from aerorig.analysis.wiretap import View, latest_view
from aerorig.core.ids import SIDES, Side
from aerorig.core.scheduler import Alarm, Scheduler
from aerorig.events import RunEvent
from aerorig.wire.session import Datagram, DatagramReading, read_session

_FLIGHT_GAP_S = 0.05
"""An endpoint with a socket sends its flight one datagram at a time."""
_KEYS_PATIENCE_S = 1.0
"""Such an endpoint's keys reach the rig after its datagrams."""


@dataclass(frozen=True)
class HeldFlight:
    """Datagrams that one side sent together. They are the last in its view."""

    view: View
    payloads: list[bytes]
    readings: list[DatagramReading]
    are_messages: list[bool]
    """Whether the endpoint took each for application data."""

    @property
    def first_index(self) -> int:
        return len(self.view.datagrams) - len(self.payloads)


class Taker(Protocol):
    @property
    def needs_keys(self) -> bool: ...

    def take(self, flight: HeldFlight) -> None: ...


class Gatherer:
    def __init__(
        self,
        taker: Taker,
        scheduler: Scheduler,
        events: Callable[[], list[RunEvent]],
        keys_may_come: Callable[[], bool],
    ) -> None:
        self._taker = taker
        self._scheduler = scheduler
        self._events = events
        self._keys_may_come = keys_may_come
        self._waiting: dict[Side, list[tuple[bytes, bool]]] = {side: [] for side in SIDES}
        self._patient_until_s = dict.fromkeys(SIDES, 0.0)
        self._alarms = {side: Alarm(scheduler, partial(self._try, side)) for side in SIDES}

    @property
    def busy(self) -> bool:
        return any(self._waiting.values())

    def add(self, side: Side, datagram: bytes, is_message: bool) -> None:
        self._waiting[side].append((datagram, is_message))
        self._patient_until_s[side] = self._scheduler.now_s + _KEYS_PATIENCE_S
        self._alarms[side].set(self._scheduler.now_s + _FLIGHT_GAP_S)

    def flush(self, side: Side) -> None:
        """The flight is whole, and its keys are logged."""
        self._alarms[side].set(None)
        if waiting := self._waiting[side]:
            self._hand_on(self._read(side, len(waiting)))

    def _try(self, side: Side) -> None:
        flight = self._read(side, len(self._waiting[side]))
        if not (self._taker.needs_keys and any(map(_is_unclear, flight.readings))):
            return self._hand_on(flight)
        if self._scheduler.now_s < self._patient_until_s[side] or self._keys_may_come():
            return self._alarms[side].set(self._scheduler.now_s + _FLIGHT_GAP_S)
        # The peer may log the keys for the rest once it has the ServerHello.
        hellos = [
            n for n, each in enumerate(flight.readings, 1) if "ServerHello" in each.message_names
        ]
        self._hand_on(self._read(side, hellos[-1]) if hellos else flight)
        if self._waiting[side]:
            self._patient_until_s[side] = self._scheduler.now_s + _KEYS_PATIENCE_S
            self._alarms[side].set(self._scheduler.now_s + _FLIGHT_GAP_S)
        return None

    def _read(self, side: Side, count: int) -> HeldFlight:
        payloads = [payload for payload, _ in self._waiting[side][:count]]
        view = latest_view(self._events(), side)
        view.datagrams += (Datagram(side, payload) for payload in payloads)
        readings = read_session(view.datagrams, view.keys).datagrams[-count:]
        return HeldFlight(
            view, payloads, readings, [each for _, each in self._waiting[side][:count]]
        )

    def _hand_on(self, flight: HeldFlight) -> None:
        del self._waiting[flight.view.side][: len(flight.payloads)]
        self._taker.take(flight)


def _is_unclear(reading: DatagramReading) -> bool:
    """Whether it is still encrypted, or holds part of a message whose rest is yet to come."""
    return reading.retransmitted_bytes is None or any(s.endswith("/?") for s in reading.labels)
