"""The ground station's end of the HF link: its squitters, its logons and its slots."""

import itertools
import math
import random
from collections import Counter
from collections.abc import Sequence

from aerorig.links.hfdl.account import Account, Logon
from aerorig.links.hfdl.load import OWN_IDS, OtherSlotUse
from aerorig.links.hfdl.lpdu import Lpdu, LpduKind, icao_address
from aerorig.links.hfdl.modes import SQUITTER_RATE
from aerorig.links.hfdl.mpdu import (
    NOT_LOGGED_ON,
    Downlink,
    Uplink,
    UplinkPart,
    decode_downlink,
    rate_code,
)
from aerorig.links.hfdl.parameters import HfdlParameters
from aerorig.links.hfdl.planner import plan_round
from aerorig.links.hfdl.slots import (
    FRAME_S,
    SLOTS_PER_FRAME,
    SlotClock,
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
from aerorig.links.hfdl.userdata import decode_connection
from aerorig.links.hub import Addressed, HubOutput
from aerorig.links.station import Transmit

_NOBODY = 0
"""No aircraft has this address."""


class Ground:
    """A `Hub`. Once started, it sends squitters and takes logons for good.

    Aircraft take turns, both for uplinks and for reserved slots.
    """

    contending = False

    def __init__(self, parameters: HfdlParameters, lead_s: float, rng: random.Random) -> None:
        self.accounts: dict[int, Account] = {}
        """By ICAO address."""
        self._parameters = parameters
        self._clock = SlotClock(lead_s, parameters.prepare_s)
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
        self._last_uplink: dict[int, int] = {}
        self._last_reserved: dict[int, int] = {}
        self._outputs: list[HubOutput] = []

    @property
    def owes_acknowledgement(self) -> bool:
        return bool(self._owed_slots)

    def start(self, now_s: float) -> None:
        if not self._on_air:
            self._on_air = True
            self._clock.align(0, now_s + self._clock.lead_s + self._clock.prepare_s + self._phase_s)

    def connect(self, peer: int, now_s: float, *, handoff: bool) -> None:
        raise NotImplementedError("only an aircraft asks for a link")

    def forget(self, peer: int) -> None:
        for each in (self.accounts, self._last_uplink, self._last_reserved):
            each.pop(peer, None)

    def send(self, peer: int, packet: bytes, now_s: float) -> None:
        if account := self.accounts.get(peer):
            account.send(packet, now_s)

    def carrier_changed(self, busy: bool, now_s: float) -> None:
        """Do nothing: TDMA goes by the clock."""

    def transmission_ended(self, now_s: float) -> None:
        """Do nothing: TDMA goes by the clock."""

    def receive(self, frames: Sequence[bytes], start_s: float, now_s: float) -> None:
        slot = self._clock.nearest_slot(start_s)
        for pdu in frames if self._on_air else ():
            mpdu = decode_downlink(pdu)
            if mpdu is None or mpdu.station_id != self._parameters.ground_station_id:
                continue
            if mpdu.aircraft_id == NOT_LOGGED_ON:
                if any(lpdu and self._take_logon(lpdu) for lpdu in mpdu.lpdus):
                    self._acknowledge(mpdu, slot)
                continue
            for account in self.accounts.values():
                if account.logon and account.logon.aircraft_id == mpdu.aircraft_id:
                    self._acknowledge(mpdu, slot)
                    account.take_data(mpdu, slot, now_s)
                elif account.given_up and account.given_up.aircraft_id == mpdu.aircraft_id:
                    account.logoff_due = True

    def poll(self, now_s: float) -> list[HubOutput]:
        self._poll_accounts(now_s)
        while self._on_air and self._clock.due_s(slot := self._next_slot()) <= now_s:
            if slot % SLOTS_PER_FRAME == 0:
                self._open_frame(now_s)
            else:
                self._use_uplink_slot(self._uplink_slots.pop(0), now_s)
                self._poll_accounts(now_s)
        outputs, self._outputs = self._outputs, []
        return outputs

    def deadline_s(self, quiet_from_s: float = 0.0) -> float | None:
        if not self._on_air:
            return None
        give_ups_s = (each.give_up_s or math.inf for each in self.accounts.values())
        return min([self._clock.due_s(self._next_slot()), *give_ups_s])

    def _poll_accounts(self, now_s: float) -> None:
        for peer, account in self.accounts.items():
            self._outputs += ((peer, output) for output in account.poll(now_s))

    def _next_slot(self) -> int:
        return min([self._next_frame * SLOTS_PER_FRAME, *self._uplink_slots])

    def _in_time(self, slot: int, now_s: float) -> bool:
        if notice := self._clock.miss(slot, now_s):
            self._outputs.append((_NOBODY, notice))
        return notice is None

    def _account_for(self, address: bytes) -> Account | None:
        """Give None when every ID is taken."""
        peer = icao_address(address)
        if peer not in self.accounts and len(self.accounts) < len(OWN_IDS) - 1:
            self.accounts[peer] = Account(self._parameters)
        return self.accounts.get(peer)

    def _take_logon(self, lpdu: Lpdu) -> bool:
        """Take a logon request, and say whether it is one that this station answers."""
        connection = decode_connection(lpdu.after_address)
        if lpdu.kind != LpduKind.LOGON_REQUEST or connection is None:
            return False
        account = self._account_for(lpdu.address)
        if account and account.is_new_logon(connection):
            logons = (each.logon or each.given_up for each in self.accounts.values())
            taken = {logon.aircraft_id for logon in logons if logon}
            free = next(each for each in self._ids if each not in taken)
            account.logon = Logon(lpdu.address, connection, free)
        return account is not None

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
        transmit = Transmit((squitter.encode(),), start_s, (label,), 0, SQUITTER_RATE, 1)
        self._outputs.append(Addressed(transmit, None))

    def _assign(self, frame: int) -> tuple[int, ...]:
        slots = assigned_slots(frame)
        owners = self._others.take(frame)
        self._heard |= {s: Acknowledgement.of(o, [True]) for s, o in owners.items() if o != UPLINK}
        free = [slot for slot in slots if slot not in owners]
        wanted = {peer: account.downlink_demand for peer, account in self.accounts.items()}
        uplink = self._uplink_demand()
        plan = plan_round(self._parameters, free, uplink, sum(wanted.values()), self._rng)
        self._uplink_slots += plan.uplink
        owners |= dict.fromkeys(plan.uplink, UPLINK)
        reserved = self._reserve(plan.reserved, wanted)
        granted = Counter(reserved.values())
        for peer, account in self.accounts.items():
            if logon := account.logon:
                logon.reservations.grant(frame, granted[peer])
                owners |= {slot: logon.aircraft_id for slot, to in reserved.items() if to == peer}
        return tuple(owners.get(slot, RANDOM_ACCESS) for slot in slots)

    def _uplink_demand(self) -> int:
        """Give the uplink slots that the next round should have, besides those still to come."""
        control = sum(each.control_due for each in self.accounts.values())
        demand, held = max(control - len(self._uplink_slots), 0), self._uplink_slots[control:]
        for account in self.accounts.values():
            demand += account.uplink_demand(held)
            held = held[account.uplink_demand([]) :]
        return demand

    def _reserve(self, slots: list[int], wanted: dict[int, int]) -> dict[int, int]:
        """Give each slot's aircraft. The one that has waited longest gets the next, or a pair."""
        reserved: dict[int, int] = {}
        for slot in slots:
            peer = reserved.get(slot - 1, _NOBODY)
            if not (wanted.get(peer) and starts_pair(slot - 1, slots)):
                waiting = (each for each, count in wanted.items() if count)
                peer = min(waiting, key=lambda each: self._last_reserved.get(each, -1))
            reserved[slot], self._last_reserved[peer] = peer, slot
            wanted[peer] -= 1
        return reserved

    def _use_uplink_slot(self, slot: int, now_s: float) -> None:
        """Logon confirms and logoffs go before data."""
        waiting = [peer for peer, account in self.accounts.items() if account.control_due]
        waiting = waiting or [peer for peer, each in self.accounts.items() if each.has_backlog]
        if not (waiting and self._in_time(slot, now_s)):
            return
        peer = min(waiting, key=lambda each: self._last_uplink.get(each, -1))
        self._last_uplink[peer] = slot
        may_pair = starts_pair(slot, self._uplink_slots)
        cargo, aircraft_id = self.accounts[peer].next_uplink(slot, may_pair, now_s)
        del self._uplink_slots[: cargo.slots - 1]
        entry = UplinkPart(aircraft_id, rate_code(self._parameters.rates[-1]), tuple(cargo.lpdus))
        mpdu = Uplink(self._parameters.ground_station_id, (entry,))
        transmit = cargo.transmit(mpdu.encode(), self._clock.start_s(slot))
        self._outputs.append(Addressed(transmit, (peer,)))
