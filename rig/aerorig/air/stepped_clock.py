"""The clock of a run on virtual radios whose time waits for the rig."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from aerorig.air.usrp import as_bench_fault

if TYPE_CHECKING:
    from aeromodem.usrp.pair import RadioPair
    from aeromodem.usrp.process import RemotePair


class SteppedClock:
    """Stands still while the host works, so it shows nothing of the host's speed."""

    name = "stepped"

    def __init__(self, pair: "RadioPair | RemotePair") -> None:
        self.now_s = 0.0
        self.origin_s = pair.now_s
        self._pair = pair
        self._actions: dict[int, Callable[[], None]] = {}

    def watch(self, source: int, action: Callable[[], None]) -> None:
        """Call `action` after every step."""
        self._actions[source] = action

    def unwatch(self, source: int) -> None:
        del self._actions[source]

    def wait_until(self, time_s: float) -> bool:
        if time_s <= self.now_s:
            return True
        with as_bench_fault():
            self._pair.wait(self.origin_s + time_s)
        arrived = self._pair.now_s >= self.origin_s + time_s
        self.now_s = time_s if arrived else self._pair.now_s - self.origin_s
        for action in self._actions.values():
            action()
        return arrived
