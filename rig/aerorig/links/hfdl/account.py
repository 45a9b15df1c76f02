"""What the ground station keeps for one aircraft: its logon, and the streams both ways."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from aerorig.links.hfdl.endpoint import HfdlEnd
from aerorig.links.hfdl.lpdu import logoff, logon_confirm
from aerorig.links.hfdl.mpdu import NOT_LOGGED_ON, UPLINK_OVERHEAD, Downlink
from aerorig.links.hfdl.parameters import HfdlParameters
from aerorig.links.hfdl.reservations import Reservations
from aerorig.links.hfdl.sender import Cargo
from aerorig.links.hfdl.userdata import Segment, StreamStatus, decode_message
from aerorig.links.station import LinkUp, Output


@dataclass
class Logon:
    address: bytes
    connection: int
    aircraft_id: int
    confirmed: bool = False
    reservations: Reservations = field(default_factory=Reservations)


class Account(HfdlEnd):
    def __init__(self, parameters: HfdlParameters) -> None:
        super().__init__(parameters, UPLINK_OVERHEAD)
        self.logon: Logon | None = None
        self.given_up: Logon | None = None
        self.confirm_due = self.logoff_due = False

    @property
    def idle(self) -> bool:
        return not (self._sender.stream or self.confirm_due)

    @property
    def give_up_s(self) -> float | None:
        return self._sender.give_up_s if self.logon and self.logon.confirmed else None

    @property
    def control_due(self) -> bool:
        return self.confirm_due or self.logoff_due

    @property
    def has_backlog(self) -> bool:
        return bool(self.logon and self._sender.stream.backlog)

    @property
    def downlink_demand(self) -> int:
        """While anything is unacknowledged, the aircraft gets a slot for its status."""
        return max(self.logon.reservations.wanted, bool(self._sender.stream)) if self.logon else 0

    def uplink_demand(self, held: Sequence[int]) -> int:
        """Give the slots that the backlog needs besides those that are held for it."""
        stream, capacity = self._sender.stream, self._sender.capacity
        return capacity.slots_for(stream.backlog - capacity.of_slots(held)) if self.logon else 0

    def poll(self, now_s: float) -> list[Output]:
        if (give_up_s := self.give_up_s) is not None and now_s >= give_up_s:
            self.given_up, self.logoff_due = self.logon, True
            self._drop_link(self._sender.timeout_reason)
        return self._take_outputs()

    def is_new_logon(self, connection: int) -> bool:
        """Take a logon request, and say whether it needs an ID, unlike one that is repeated."""
        if self.logon and self.logon.confirmed and self.logon.connection != connection:
            self._drop_link("the aircraft started a new logon")
        self.given_up, self.logoff_due, self.confirm_due = None, False, True
        return self.logon is None or self.logon.connection != connection

    def take_data(self, mpdu: Downlink, slot: int, now_s: float) -> None:
        assert self.logon
        self.logon.reservations.request(slot, mpdu.requested_slots)
        for message in map(decode_message, mpdu.lpdus):
            if isinstance(message, Segment):
                self._take_segment(message)
            elif isinstance(message, StreamStatus):
                self._sender.take_status(message, slot, now_s)

    def next_uplink(self, slot: int, may_pair: bool, now_s: float) -> tuple[Cargo, int]:
        """Give what is most urgent, and the ID that it is for."""
        rate = self._sender.rate
        if self.given_up and self.logoff_due:
            self.logoff_due = False
            cargo = Cargo(rate, 1, [logoff(self.given_up.address)], ["logoff"])
            return cargo, self.given_up.aircraft_id
        logon = self.logon
        assert logon
        if not self.confirm_due:
            return self._sender.fill(slot, may_pair), logon.aircraft_id
        self.confirm_due = False
        if not logon.confirmed:
            logon.confirmed = True
            self._sender.restart_timer(now_s)
            self._emit(LinkUp())
        confirm = logon_confirm(logon.address, logon.aircraft_id)
        return Cargo(rate, 1, [confirm], [f"logon confirm {logon.aircraft_id}"]), NOT_LOGGED_ON

    def _drop_link(self, reason: str) -> None:
        super()._drop_link(reason)
        self.logon, self.confirm_due = None, False
