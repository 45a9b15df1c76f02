"""Decides which random-access slots the aircraft uses."""

import random

from aerorig.links.hfdl.parameters import HfdlParameters
from aerorig.links.hfdl.slots import round_of


class RandomAccess:
    """At most one burst a round, in a slot drawn at random, and a back-off if it isn't heard."""

    def __init__(self, parameters: HfdlParameters, rng: random.Random) -> None:
        self._parameters = parameters
        self._rng = rng
        self._first_round = 0
        self._chosen = -1
        self._failures = 0
        self.unreported: list[int] = []
        """Slots that were used, and that no squitter has reported on yet."""

    def claim(self, open_slots: list[int]) -> bool:
        """Say whether to send in the first of the random-access slots left in its round."""
        slot = open_slots[0]
        if round_of(slot) < self._first_round:
            return False
        if self._chosen < slot:
            self._chosen = self._rng.choice(open_slots[: self._parameters.random_access_window])
        if self._chosen != slot:
            return False
        self.unreported.append(slot)
        self._first_round = round_of(slot) + 1
        return True

    def wait_for_round(self, first_round: int) -> None:
        self._first_round = max(self._first_round, first_round)

    def resume(self, first_round: int) -> None:
        """Forget every wait and failure."""
        self._first_round, self._chosen, self._failures = first_round, -1, 0
        self.unreported.clear()

    def heard(self) -> None:
        self._failures = 0

    def back_off(self, frame: int) -> int:
        """Wait from this frame on, in a range that doubles with each failure. Give the frames."""
        self._failures += 1
        frames = self._rng.randint(0, min(2**self._failures - 1, self._parameters.backoff_frames))
        self._first_round = frame + frames
        return frames
