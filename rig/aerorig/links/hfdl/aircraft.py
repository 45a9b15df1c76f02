"""The aircraft's end of the HF link."""

import math
import random
from collections.abc import Sequence

from aerorig.links.hfdl.access import RandomAccess
from aerorig.links.hfdl.endpoint import HfdlEnd
from aerorig.links.hfdl.load import frames_between_openings
from aerorig.links.hfdl.lpdu import Lpdu, LpduKind, address_octets, logon_request
from aerorig.links.hfdl.mpdu import (
    DOWNLINK_OVERHEAD,
    MOST_REQUESTED_SLOTS,
    NOT_LOGGED_ON,
    Downlink,
    decode_uplink,
    rate_code,
)
from aerorig.links.hfdl.parameters import HfdlParameters
from aerorig.links.hfdl.sender import Cargo
from aerorig.links.hfdl.slots import (
    FRAME_S,
    SLOT_S,
    SLOTS_PER_FRAME,
    SlotClock,
    assigned_slots,
    reported_slots,
    round_of,
    starts_pair,
)
from aerorig.links.hfdl.spdu import (
    RANDOM_ACCESS,
    UPLINK,
    Acknowledgement,
    Squitter,
    decode_squitter,
)
from aerorig.links.hfdl.userdata import (
    BARE_STATUS_OCTETS,
    MOST_STATUS_RANGES,
    Segment,
    StreamStatus,
    decode_message,
    encode_connection,
)
from aerorig.links.station import LinkUp, Notice, Output

# A request can just miss a squitter, so its answer can lie in either of the next two rounds.
_ROUNDS_TO_ANSWER = 2


class Aircraft(HfdlEnd):
    goes_by_the_clock = True

    def __init__(self, parameters: HfdlParameters, lead_s: float, rng: random.Random) -> None:
        super().__init__(parameters, DOWNLINK_OVERHEAD)
        self._clock = SlotClock(lead_s, parameters.prepare_s)
        self._top_rate_code = rate_code(parameters.rates[-1])
        self._address = address_octets(parameters.aircraft_address)
        self._access = RandomAccess(parameters, rng)
        self._connection = rng.randrange(256)
        self._forget_station()

    def _forget_station(self) -> None:
        self._connected = False
        self._id = NOT_LOGGED_ON
        self._frame: int | None = None
        self._assignments: dict[int, int] = {}
        self._logon_round: int | None = None
        self._answered_round = -1
        self._status_owed = False
        self._segment_heard_s = 0.0
        self._squitter_give_up_s = self._logon_give_up_s = math.inf
        self._access.resume(0)

    def connect(self, now_s: float) -> None:
        if self._connected:
            return
        self._connected = True
        self._connection += 1
        self._expect_squitter(now_s)
        patience_s = self._parameters.patience_s(self._parameters.logon_timeout_frames)
        self._logon_give_up_s = now_s + patience_s

    def receive(self, frames: Sequence[bytes], start_s: float, now_s: float) -> None:
        station_id = self._parameters.ground_station_id
        for pdu in frames if self._connected else ():
            if (squitter := decode_squitter(pdu)) and squitter.station_id == station_id:
                self._take_squitter(squitter, start_s, now_s)
            elif (uplink := decode_uplink(pdu)) and uplink.station_id == station_id:
                for entry in uplink.entries:
                    for lpdu in entry.lpdus:
                        if lpdu and entry.aircraft_id == self._id:
                            self._take_lpdu(lpdu, now_s)

    def carrier_changed(self, busy: bool, now_s: float) -> None:
        """Do nothing: TDMA goes by the clock."""

    def transmission_ended(self, now_s: float) -> None:
        """Do nothing: TDMA goes by the clock."""

    def poll(self, now_s: float) -> list[Output]:
        if now_s >= self._give_up_s:
            self._drop_link(self._first_timeout()[1])
        while self._assignments and self._clock.due_s(slot := min(self._assignments)) <= now_s:
            self._use_slot(slot, now_s)
            del self._assignments[slot]
        return self._take_outputs()

    @property
    def deadline_s(self) -> float | None:
        if not self._connected:
            return None
        slot_s = self._clock.due_s(min(self._assignments)) if self._assignments else math.inf
        return min(slot_s, self._give_up_s)

    @property
    def idle(self) -> bool:
        return not self._sender.stream and not self._status_owed

    def _in_time(self, slot: int, now_s: float) -> bool:
        if notice := self._clock.miss(slot, now_s):
            self._emit(notice)
        return notice is None

    @property
    def _give_up_s(self) -> float:
        other_s = self._logon_give_up_s if self._id == NOT_LOGGED_ON else self._sender.give_up_s
        return min(self._squitter_give_up_s, other_s)

    def _first_timeout(self) -> tuple[float, str]:
        frames = self._parameters.squitter_timeout_frames
        squitters = self._squitter_give_up_s, f"no squitter was heard for {frames} frames"
        if self._id == NOT_LOGGED_ON:
            return min(squitters, (self._logon_give_up_s, "the logon was not confirmed"))
        return min(squitters, (self._sender.give_up_s, self._sender.timeout_reason))

    def _drop_link(self, reason: str) -> None:
        super()._drop_link(reason)
        self._forget_station()

    def _expect_squitter(self, now_s: float) -> None:
        frames = self._parameters.squitter_timeout_frames
        self._squitter_give_up_s = now_s + frames * FRAME_S + SLOT_S

    def _take_squitter(self, squitter: Squitter, start_s: float, now_s: float) -> None:
        frame = 0
        if self._frame is not None:
            frame = round(self._clock.nearest_slot(start_s) / SLOTS_PER_FRAME)
            if frame <= self._frame:
                return
        self._frame = frame
        self._clock.align(frame * SLOTS_PER_FRAME, start_s)
        self._expect_squitter(now_s)
        self._assignments.update(zip(assigned_slots(frame), squitter.assignments, strict=True))
        heard = dict(zip(reported_slots(frame), squitter.acknowledgements, strict=True))
        self._sender.take_report(
            lambda sent: heard[sent.slot].covers(self._id, sent.index),
            min(heard),
            max(heard),
            now_s,
        )
        self._review_random_access(frame, heard)
        # A ground that awaited a status would have given up by now: the segment was not its own.
        patience_s = self._parameters.patience_s(self._parameters.acknowledgement_timeout_frames)
        self._status_owed &= now_s < self._segment_heard_s + patience_s

    def _review_random_access(self, frame: int, heard: dict[int, Acknowledgement]) -> None:
        unreported = self._access.unreported
        while unreported and unreported[0] <= max(heard):
            acknowledgement = heard.get(unreported.pop(0), Acknowledgement())
            if acknowledgement.aircraft_id == self._id and acknowledgement.flags:
                self._access.heard()
            else:
                self._emit(Notice("back-off", {"frames": self._access.back_off(frame)}))

    def _take_lpdu(self, lpdu: Lpdu, now_s: float) -> None:
        if self._id == NOT_LOGGED_ON:
            if lpdu.kind == LpduKind.LOGON_CONFIRM and lpdu.address == self._address:
                self._take_confirm(lpdu.after_address, now_s)
        elif lpdu.kind == LpduKind.LOGOFF and lpdu.address == self._address:
            self._drop_link("the ground station logged the aircraft off")
        elif isinstance(message := decode_message(lpdu), Segment):
            self._status_owed |= self._take_segment(message)
            self._segment_heard_s = now_s

    def _take_confirm(self, fields: bytes, now_s: float) -> None:
        if self._logon_round is not None and fields and UPLINK < fields[0] < RANDOM_ACCESS:
            self._id = fields[0]
            self._access.resume(self._logon_round + 1)
            self._sender.restart_timer(now_s)
            self._emit(LinkUp())

    def _slots_of(self, owner: int) -> list[int]:
        return [slot for slot, assigned in self._assignments.items() if assigned == owner]

    def _use_slot(self, slot: int, now_s: float) -> None:
        owner = self._assignments[slot]
        if self._id == NOT_LOGGED_ON:
            if owner == RANDOM_ACCESS and self._claim(slot, now_s):
                self._request_logon(slot)
        elif owner == self._id:
            # The first burst of a round always holds a status: the slot may have been given for it.
            polled = round_of(slot) > self._answered_round
            wanted = polled or self._status_owed or self._sender.stream.backlog
            if wanted and self._in_time(slot, now_s):
                self._answered_round = round_of(slot)
                self._send_data(slot, polled or self._status_owed, now_s)
        elif owner == RANDOM_ACCESS:
            wanted = self._sender.stream.backlog and not self._slots_of(self._id)
            if wanted and self._claim(slot, now_s):
                self._send_data(slot, self._status_owed, now_s)

    def _claim(self, slot: int, now_s: float) -> bool:
        open_slots = [s for s in self._slots_of(RANDOM_ACCESS) if round_of(s) == round_of(slot)]
        return self._in_time(slot, now_s) and self._access.claim(open_slots)

    def _request_logon(self, slot: int) -> None:
        self._logon_round = round_of(slot)
        rounds = _ROUNDS_TO_ANSWER * frames_between_openings(self._parameters.load)
        self._access.wait_for_round(self._logon_round + rounds + 1)
        request = logon_request(self._address, encode_connection(self._connection))
        self._transmit(Cargo(self._sender.rate, 1, [request], ["logon request"]), slot, 0)

    def _send_data(self, slot: int, with_status: bool, now_s: float) -> None:
        held = [s for s in self._slots_of(self._id) if round_of(s) == round_of(slot)]
        status = self._status(slot, now_s) if with_status else None
        self._status_owed = False
        cargo = self._sender.fill(slot, slot in held and starts_pair(slot, held), status)
        if cargo.slots == 2:
            del self._assignments[slot + 1]
        request = self._slots_wanted([s for s in held if s >= slot + cargo.slots])
        if request:
            cargo.words.append(f"request {request}")
            self._access.wait_for_round(round_of(slot) + 1)
        self._transmit(cargo, slot, request)

    def _slots_wanted(self, held: list[int]) -> int:
        """Give the slots that the backlog needs beyond those still held in this round."""
        capacity = self._sender.capacity
        octets = self._sender.stream.backlog - capacity.of_slots(held)
        if octets <= 0:
            return 0
        octets += _ROUNDS_TO_ANSWER * BARE_STATUS_OCTETS
        return min(capacity.slots_for(octets), MOST_REQUESTED_SLOTS)

    def _status(self, slot: int, now_s: float) -> StreamStatus:
        age_slots = slot - self._clock.last_ended(now_s - self._parameters.decode_s)
        ranges = tuple(self._received.ranges[:MOST_STATUS_RANGES])
        return StreamStatus(age_slots, self._received.next_offset, ranges)

    def _transmit(self, cargo: Cargo, slot: int, request: int) -> None:
        station_id = self._parameters.ground_station_id
        mpdu = Downlink(station_id, self._id, request, self._top_rate_code, tuple(cargo.lpdus))
        self._emit(cargo.transmit(mpdu.encode(), self._clock.start_s(slot)))
