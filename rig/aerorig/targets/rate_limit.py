"""How fast a user's program may send datagrams to the rig."""

MOST_DATAGRAMS_PER_S = 2_000
"""Over twice what LDACS, the fastest link that is modelled, carries of empty ones."""
LARGEST_FLIGHT_DATAGRAMS = 20_000
"""Over twice the largest key's flight at the smallest MTU."""


class RateLimit:
    """A token bucket, since a flight comes all at once."""

    def __init__(self) -> None:
        self._room = float(LARGEST_FLIGHT_DATAGRAMS)
        self._last_s = 0.0

    def admits(self, now_s: float) -> bool:
        gained = max(0.0, now_s - self._last_s) * MOST_DATAGRAMS_PER_S
        self._room, self._last_s = min(self._room + gained, LARGEST_FLIGHT_DATAGRAMS), now_s
        if self._room < 1:
            return False
        self._room -= 1
        return True
