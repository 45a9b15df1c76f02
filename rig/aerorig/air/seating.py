"""The stations of a shared air: where they are, how they hear each other, and how busy it is."""

import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from aeromodem.bursts import Frame
from aerorig.air.coverage import LIGHT_M_S, Coverage, Values
from aerorig.air.loopback import SENSE_S
from aerorig.air.tracks import Track

MOVE_EVERY_S = 10.0
"""Positions are brought up to date this often. An aircraft moves about 2 km in that time."""
LOAD_MEMORY_S = 30.0
"""The time constant with which a station averages how busy it finds the channel."""
_HIGHEST_LOAD = 0.99
_ORIGIN, _VELOCITY, _LEG_END = slice(0, 4), slice(4, 8), 8
_BUSY_UNTIL, _BUSY_TIME, _TIME = 9, 10, 11


class Terminal(Protocol):
    """A station's side of its radio."""

    def heard(self, frames: Sequence[Frame]) -> None: ...

    def transmission_ended(self) -> None: ...


@dataclass(eq=False, slots=True)
class Seat:
    """A station's place on the air."""

    name: str
    on_ground: bool
    track: Track
    terminal: Terminal
    oscillator_hz: float
    joined_s: float
    index: int = -1
    """Its place in every array, or -1 once it has left. A later station may get the same."""


class Reach(NamedTuple):
    """One sender, as each seat gets it."""

    snr_db: Values
    delay_s: NDArray[np.floating[Any]]
    sensed: NDArray[np.bool_]


class Seating:
    def __init__(self, coverage: Coverage) -> None:
        self.seats: dict[int, Seat] = {}
        self._coverage = coverage
        self._free: list[int] = []
        self._state: Values = np.zeros((_TIME + 1, 0))
        self._places: Values = np.zeros((4, 0))
        self._motion: list[list[float]] = []
        """Each seat's place and velocity."""
        self._moved_s = 0.0
        self._reaches: dict[int, Reach] = {}

    def add(self, seat: Seat) -> None:
        if not self._free:
            size = self._state.shape[1]
            self._state = np.pad(self._state, ((0, 0), (0, 16)))
            self._state[_LEG_END, size:] = math.inf
            self._free = list(range(size + 15, size - 1, -1))
        seat.index = self._free.pop()
        self.seats[seat.index] = seat
        self._state[:, seat.index] = 0
        self._state[_TIME, seat.index] = self._moved_s - seat.joined_s
        self._move(seat.joined_s)

    def remove(self, seat: Seat) -> None:
        del self.seats[seat.index]
        self._state[_LEG_END, seat.index] = math.inf
        self._free.append(seat.index)
        seat.index = -1

    def reach(self, sender: Seat, now_s: float) -> Reach:
        if now_s >= self._moved_s + MOVE_EVERY_S:
            self._move(now_s)
        if (known := self._reaches.get(sender.index)) is None:
            places, own = self._places, sender.index
            apart = places[:3] - places[:3, own, None]
            chord_m = np.sqrt(np.einsum("ij,ij->j", apart, apart))
            snr_db, path_m = self._coverage.reach(
                sender.on_ground, chord_m, places[3, own], places[3]
            )
            sensed = snr_db >= self._coverage.sensed_db
            sensed[own] = False
            known = self._reaches[own] = Reach(snr_db, path_m / LIGHT_M_S, sensed)
        return known

    def offset_hz(self, sender: Seat, receiver: Seat) -> float:
        """Give the carrier's offset: that of the two oscillators, and the Doppler shift."""
        own, other = self._motion[sender.index], self._motion[receiver.index]
        x, y, z, height, *rates = map(operator.sub, own, other)
        closing = x * rates[0] + y * rates[1] + z * rates[2] + height * rates[3]
        range_rate = closing / (math.hypot(x, y, z, height) or 1)
        doppler_hz: float = -range_rate / LIGHT_M_S * self._coverage.frequency_hz
        return sender.oscillator_hz - receiver.oscillator_hz + doppler_hz

    def occupy(self, sender: Seat, reach: Reach, start_s: float, end_s: float) -> None:
        """Count a burst as busy time for its sender, and for each station that senses it."""
        until_s = self._state[_BUSY_UNTIL]
        later_s = np.maximum(until_s, reach.sensed * end_s)
        later_s[sender.index] = max(until_s.item(sender.index), end_s)
        self._state[_BUSY_TIME] += np.minimum(later_s - until_s, end_s - start_s)
        until_s[:] = later_s

    def may_be_busy(self, seat: Seat, since_s: float) -> bool:
        """If not, the seat has sensed nothing since then. VHF paths are under 10 ms long."""
        return self._state.item(_BUSY_UNTIL, seat.index) + 10 * SENSE_S > since_s

    def load(self, seat: Seat, now_s: float) -> float:
        """Give the share of the recent past in which this station found the channel busy."""
        busy_s = self._state.item(_BUSY_TIME, seat.index)
        all_s = self._state.item(_TIME, seat.index) + now_s - self._moved_s
        return min(busy_s / max(all_s, MOVE_EVERY_S), _HIGHEST_LOAD)

    def _move(self, now_s: float) -> None:
        state = self._state
        for index in map(int, np.flatnonzero(state[_LEG_END] <= now_s)):
            origin, velocity, until_s = self.seats[index].track.leg(now_s)
            state[:_BUSY_UNTIL, index] = (*origin, *velocity, until_s)
        self._places = state[_ORIGIN] + now_s * state[_VELOCITY]
        self._motion = [seat.tolist() for seat in np.vstack((self._places, state[_VELOCITY])).T]
        state[_TIME] += now_s - self._moved_s
        state[_BUSY_TIME:] *= math.exp((self._moved_s - now_s) / LOAD_MEMORY_S)
        self._moved_s = now_s
        self._reaches.clear()
