"""Fits the ground station to a link of its own, and the aircraft to a shared frequency."""

import random
from collections.abc import Sequence

from aerorig.links.hfdl.account import Account
from aerorig.links.hfdl.aircraft import Aircraft
from aerorig.links.hfdl.ground import Ground
from aerorig.links.hfdl.parameters import HfdlParameters
from aerorig.links.hub import Addressed, HubOutput
from aerorig.links.station import Output, Transmit


class _GroundForOne(Ground):
    def _account_for(self, address: bytes) -> Account | None:
        (account,) = self.accounts.values()
        return None if account.logon and account.logon.address != address else account


class SoleGround:
    """A `Station`: a ground station that serves one aircraft at a time."""

    goes_by_the_clock = True

    def __init__(self, parameters: HfdlParameters, lead_s: float, rng: random.Random) -> None:
        self._ground = ground = _GroundForOne(parameters, lead_s, rng)
        self._account = ground.accounts[parameters.aircraft_address] = Account(parameters)

    def connect(self, now_s: float) -> None:
        self._ground.start(now_s)

    def send(self, packet: bytes, now_s: float) -> None:
        self._account.send(packet, now_s)

    def receive(self, frames: Sequence[bytes], start_s: float, now_s: float) -> None:
        self._ground.receive(frames, start_s, now_s)

    def carrier_changed(self, busy: bool, now_s: float) -> None:
        """Do nothing: TDMA goes by the clock."""

    def transmission_ended(self, now_s: float) -> None:
        """Do nothing: TDMA goes by the clock."""

    def poll(self, now_s: float) -> list[Output]:
        outputs = self._ground.poll(now_s)
        plain = (each.transmit if isinstance(each, Addressed) else each[1] for each in outputs)
        return [each for each in plain if isinstance(each, Output)]

    @property
    def deadline_s(self) -> float | None:
        return self._ground.deadline_s()

    @property
    def idle(self) -> bool:
        return self._account.idle and not self._ground.owes_acknowledgement


class AircraftHub:
    """A `Hub` with one link at most. A ground station's address is its ID."""

    contending = False

    def __init__(self, parameters: HfdlParameters, address: int, rng: random.Random) -> None:
        self._parameters, self._address, self._rng = parameters, address, rng
        self._peer = 0
        self._aircraft: Aircraft | None = None

    def connect(self, peer: int, now_s: float, *, handoff: bool) -> None:
        ends = {"ground_station_id": peer, "aircraft_address": self._address}
        self._peer = peer
        self._aircraft = Aircraft(self._parameters.model_copy(update=ends), 0.0, self._rng)
        self._aircraft.connect(now_s)

    def forget(self, peer: int) -> None:
        if peer == self._peer:
            self._aircraft = None

    def send(self, peer: int, packet: bytes, now_s: float) -> None:
        if self._aircraft and peer == self._peer:
            self._aircraft.send(packet, now_s)

    def receive(self, frames: Sequence[bytes], start_s: float, now_s: float) -> None:
        if self._aircraft:
            self._aircraft.receive(frames, start_s, now_s)

    def carrier_changed(self, busy: bool, now_s: float) -> None:
        """Do nothing: TDMA goes by the clock."""

    def transmission_ended(self, now_s: float) -> None:
        """Do nothing: TDMA goes by the clock."""

    def poll(self, now_s: float) -> list[HubOutput]:
        return [
            Addressed(each, (self._peer,)) if isinstance(each, Transmit) else (self._peer, each)
            for each in (self._aircraft.poll(now_s) if self._aircraft else ())
        ]

    def deadline_s(self, quiet_from_s: float) -> float | None:
        return self._aircraft.deadline_s if self._aircraft else None
