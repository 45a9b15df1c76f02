"""The ground station's account of the slots that the aircraft has asked for."""

from aerorig.links.hfdl.slots import round_of


class Reservations:
    """A request counts the slots wanted after its own round, and replaces the one before."""

    def __init__(self) -> None:
        self.wanted = 0
        self._last_round, self._last_granted = -1, 0

    def request(self, slot: int, count: int) -> None:
        self.wanted = count
        if round_of(slot) < self._last_round:
            self._deduct(self._last_granted)

    def grant(self, frame: int, count: int) -> None:
        self._last_round, self._last_granted = frame, count
        self._deduct(count)

    def _deduct(self, granted: int) -> None:
        # Requests reckon in pairs, and a lone slot holds less than half of what a pair does.
        self.wanted = 0 if granted >= self.wanted else self.wanted - granted // 2 * 2
