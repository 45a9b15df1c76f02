"""The time base of a run, in seconds from its start."""

from typing import Protocol


class Clock(Protocol):
    name: str
    """What results call this clock."""

    @property
    def now_s(self) -> float: ...

    def wait_until(self, time_s: float) -> None: ...


class SimulatedClock:
    """Jumps to each event, so that waiting costs nothing and a seed fixes every time."""

    name = "simulated"

    def __init__(self) -> None:
        self.now_s = 0.0

    def wait_until(self, time_s: float) -> None:
        self.now_s = max(self.now_s, time_s)
