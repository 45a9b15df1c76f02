"""The ground station's end of the HF link. It serves one aircraft at a time."""

import itertools
import random
from collections.abc import Sequence
from dataclasses import dataclass, field

from aerorig.links.hfdl.endpoint import HfdlStation
from aerorig.links.hfdl.load import OWN_IDS, OtherSlotUse
from aerorig.links.hfdl.lpdu import Lpdu, LpduKind, logoff, logon_confirm
from aerorig.links.hfdl.modes import SQUITTER_RATE
from aerorig.links.hfdl.mpdu import (
    NOT_LOGGED_ON,
    UPLINK_OVERHEAD,
    Downlink,
    Uplink,
    UplinkPart,
    decode_downlink,
)
from aerorig.links.hfdl.parameters import HfdlParameters
from aerorig.links.hfdl.planner import plan_round
from aerorig.links.hfdl.reservations import Reservations
from aerorig.links.hfdl.sender import Cargo
from aerorig.links.hfdl.slots import (
    FRAME_S,
    SLOTS_PER_FRAME,
    assigned_slots,
    reported_slots,
    starts_pair,
)
from aerorig.links.hfdl.spdu import (
    FRAMES_PER_DAY,
    RANDOM_ACCESS,
    UPLINK,
    Acknowledgement,
    Squitter,
)
from aerorig.links.hfdl.userdata import Segment, StreamStatus, decode_connection, decode_message
from aerorig.links.station import LinkUp, Output, Transmit


@dataclass
class _Logon:
    address: bytes
    connection: int
    aircraft_id: int
    confirmed: bool = False
    reservations: Reservations = field(default_factory=Reservations)


class Ground(HfdlStation):
    """Once connected, it sends squitters and takes logons for good, also after a LinkDown."""

    def __init__(self, parameters: HfdlParameters, lead_s: float, rng: random.Random) -> None:
        super().__init__(parameters, lead_s, UPLINK_OVERHEAD)
        self._rng = rng
        self._phase_s = rng.uniform(0, FRAME_S)
        self._first_frame_index = rng.randrange(FRAMES_PER_DAY)
        self._ids = itertools.cycle(rng.sample(OWN_IDS, len(OWN_IDS)))
        self._others = OtherSlotUse(parameters.load, parameters.load_uplink_share, rng)
        self._on_air = False
        self._next_frame = 0
        self._uplink_slots: list[int] = []
        self._heard: dict[int, Acknowledgement] = {}
        self._owed_slots: list[int] = []
        self._logon: _Logon | None = None
        self._given_up: _Logon | None = None
        self._confirm_due = self._logoff_due = False

    def connect(self, now_s: float) -> None:
        if not self._on_air:
            self._on_air = True
            self._clock.align(0, now_s + self._clock.lead_s + self._clock.prepare_s + self._phase_s)

    def receive(self, frames: Sequence[bytes], start_s: float, now_s: float) -> None:
        slot = self._clock.nearest_slot(start_s)
        for pdu in frames if self._on_air else ():
            mpdu = decode_downlink(pdu)
            if mpdu is None or mpdu.station_id != self._parameters.ground_station_id:
                continue
            if mpdu.aircraft_id == NOT_LOGGED_ON:
                if any(lpdu and self._take_logon(lpdu) for lpdu in mpdu.lpdus):
                    self._acknowledge(mpdu, slot)
            elif self._logon and mpdu.aircraft_id == self._logon.aircraft_id:
                self._logon.reservations.request(slot, mpdu.requested_slots)
                self._take_data(mpdu, slot, now_s)
            elif self._given_up and mpdu.aircraft_id == self._given_up.aircraft_id:
                self._logoff_due = True

    def poll(self, now_s: float) -> list[Output]:
        if self._logon and self._logon.confirmed and now_s >= self._sender.give_up_s:
            self._given_up, self._logoff_due = self._logon, True
            self._drop_link(self._sender.timeout_reason)
        while self._on_air and self._clock.due_s(slot := self._next_slot()) <= now_s:
            if slot % SLOTS_PER_FRAME == 0:
                self._open_frame(now_s)
            else:
                self._use_uplink_slot(self._uplink_slots.pop(0), now_s)
        return self._take_outputs()

    @property
    def deadline_s(self) -> float | None:
        if not self._on_air:
            return None
        slot_s = self._clock.due_s(self._next_slot())
        is_up = self._logon and self._logon.confirmed
        return min(slot_s, self._sender.give_up_s) if is_up else slot_s

    @property
    def idle(self) -> bool:
        return not (self._sender.stream or self._owed_slots or self._confirm_due)

    def _next_slot(self) -> int:
        return min([self._next_frame * SLOTS_PER_FRAME, *self._uplink_slots])

    def _drop_link(self, reason: str) -> None:
        super()._drop_link(reason)
        self._logon, self._confirm_due = None, False

    def _take_logon(self, lpdu: Lpdu) -> bool:
        """Take a logon request, and say whether it is one that this station answers."""
        connection = decode_connection(lpdu.after_address)
        if lpdu.kind != LpduKind.LOGON_REQUEST or connection is None:
            return False
        if self._logon and self._logon.address != lpdu.address:
            return False
        if self._logon and self._logon.confirmed and self._logon.connection != connection:
            self._drop_link("the aircraft started a new logon")
        if self._logon is None or self._logon.connection != connection:
            self._logon = _Logon(lpdu.address, connection, next(self._ids))
        self._given_up, self._logoff_due, self._confirm_due = None, False, True
        return True

    def _take_data(self, mpdu: Downlink, slot: int, now_s: float) -> None:
        self._acknowledge(mpdu, slot)
        for message in map(decode_message, mpdu.lpdus):
            if isinstance(message, Segment):
                self._take_segment(message)
            elif isinstance(message, StreamStatus):
                self._sender.take_status(message, slot, now_s)

    def _acknowledge(self, mpdu: Downlink, slot: int) -> None:
        good = [lpdu is not None for lpdu in mpdu.lpdus]
        self._heard[slot] = Acknowledgement.of(mpdu.aircraft_id, good)
        self._owed_slots.append(slot)

    def _open_frame(self, now_s: float) -> None:
        frame = self._next_frame
        self._next_frame += 1
        if not self._in_time(frame * SLOTS_PER_FRAME, now_s):
            return
        reported = reported_slots(frame)
        self._heard = {slot: ack for slot, ack in self._heard.items() if slot >= reported[0]}
        self._owed_slots = [slot for slot in self._owed_slots if slot > reported[-1]]
        squitter = Squitter(
            self._parameters.ground_station_id,
            (self._first_frame_index + frame) % FRAMES_PER_DAY,
            tuple(self._heard.get(slot, Acknowledgement()) for slot in reported),
            self._assign(frame),
        )
        start_s = self._clock.start_s(frame * SLOTS_PER_FRAME)
        label = f"squitter {squitter.frame_index}"
        self._emit(Transmit((squitter.encode(),), start_s, (label,), 0, SQUITTER_RATE, 1))

    def _assign(self, frame: int) -> tuple[int, ...]:
        slots = assigned_slots(frame)
        owners = self._others.take(frame)
        self._heard |= {s: Acknowledgement.of(o, [True]) for s, o in owners.items() if o != UPLINK}
        free = [slot for slot in slots if slot not in owners]
        plan = plan_round(self._parameters, free, *self._demand(), self._rng)
        self._uplink_slots += plan.uplink
        owners |= dict.fromkeys(plan.uplink, UPLINK)
        if self._logon:
            self._logon.reservations.grant(frame, len(plan.reserved))
            owners |= dict.fromkeys(plan.reserved, self._logon.aircraft_id)
        return tuple(owners.get(slot, RANDOM_ACCESS) for slot in slots)

    def _demand(self) -> tuple[int, int]:
        """Give the slots that the next round should have for uplinks, and for the aircraft."""
        control = int(self._confirm_due or self._logoff_due)
        held = self._uplink_slots[control:]
        uplink = control if not self._uplink_slots else 0
        if self._logon is None:
            return uplink, 0
        stream, capacity = self._sender.stream, self._sender.capacity
        uplink += capacity.slots_for(stream.backlog - capacity.of_slots(held))
        # While anything is unacknowledged, the aircraft gets a slot for its status.
        return uplink, max(self._logon.reservations.wanted, int(bool(stream)))

    def _use_uplink_slot(self, slot: int, now_s: float) -> None:
        if self._given_up and self._logoff_due:
            if self._in_time(slot, now_s):
                self._logoff_due = False
                cargo = Cargo(self._sender.rate, 1, [logoff(self._given_up.address)], ["logoff"])
                self._transmit(cargo, slot, self._given_up.aircraft_id)
        elif self._logon and self._confirm_due:
            if self._in_time(slot, now_s):
                self._confirm(self._logon, slot, now_s)
        elif self._logon and self._sender.stream.backlog and self._in_time(slot, now_s):
            cargo = self._sender.fill(slot, starts_pair(slot, self._uplink_slots))
            del self._uplink_slots[: cargo.slots - 1]
            self._transmit(cargo, slot, self._logon.aircraft_id)

    def _confirm(self, logon: _Logon, slot: int, now_s: float) -> None:
        self._confirm_due = False
        confirm = logon_confirm(logon.address, logon.aircraft_id)
        words = [f"logon confirm {logon.aircraft_id}"]
        self._transmit(Cargo(self._sender.rate, 1, [confirm], words), slot, NOT_LOGGED_ON)
        if not logon.confirmed:
            logon.confirmed = True
            self._sender.restart_timer(now_s)
            self._emit(LinkUp())

    def _transmit(self, cargo: Cargo, slot: int, aircraft_id: int) -> None:
        entry = UplinkPart(aircraft_id, self._top_rate_code, tuple(cargo.lpdus))
        mpdu = Uplink(self._parameters.ground_station_id, (entry,))
        self._emit(cargo.transmit(mpdu.encode(), self._clock.start_s(slot)))
