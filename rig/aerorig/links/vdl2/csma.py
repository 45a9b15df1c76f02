"""Channel access: non-adaptive p-persistent CSMA for a half-duplex radio."""

from collections.abc import Sequence
from math import floor, inf, log
from random import Random

from aerorig.links.station import Transmit
from aerorig.links.vdl2.parameters import Vdl2Parameters

_SHORTEST_BURST_S = 0.006
_LONGEST_SLEEP_S = 5.0


class ChannelAccess:
    """Says when a station that has something to send may send it.

    A station tries as soon as the channel is idle, and again every TM1. The number of tries that
    fail is drawn all at once, which gives the same distribution with one wake-up per burst.
    """

    def __init__(self, parameters: Vdl2Parameters, random: Random, lead_s: float) -> None:
        self._parameters = parameters
        self._random = random
        self._lead_s = lead_s
        self._carrier = False
        self._transmitting = False
        self._listening_from_s = 0.0
        self._failures_left: int | None = None
        self._first_try_s: float | None = None

    @property
    def quiet(self) -> bool:
        """Whether no burst is on the air, nor one of this station's on its way there."""
        return not (self._carrier or self._transmitting)

    @property
    def transmitting(self) -> bool:
        return self._transmitting

    @property
    def deadline_s(self) -> float | None:
        """When access is won, if the channel stays idle."""
        if self._first_try_s is None or self._failures_left is None:
            return None
        return self._first_try_s + self._failures_left * self._parameters.tm1_s

    @property
    def contending(self) -> bool:
        return self._failures_left is not None

    def next_look_s(self, quiet_from_s: float) -> float:
        """Give the earliest that access can be won, for a driver that reports the carrier late."""
        if self._failures_left is None:
            return inf
        tm1_s = self._parameters.tm1_s
        first_try_s = quiet_from_s if self._first_try_s is None else self._first_try_s
        # A station tries as soon as a burst ends, so one shorter than TM1 brings a try forward.
        sleep_s = _SHORTEST_BURST_S if tm1_s > _SHORTEST_BURST_S else _LONGEST_SLEEP_S
        return min(first_try_s + self._failures_left * tm1_s, quiet_from_s + sleep_s)

    def carrier_changed(self, busy: bool, now_s: float) -> None:
        self._carrier = busy
        if self.quiet and self.contending and self._first_try_s is None:
            self._first_try_s = max(now_s, self._listening_from_s)
        if busy and self._first_try_s is not None and self._failures_left is not None:
            tries = max(0, floor((now_s - self._first_try_s) / self._parameters.tm1_s) + 1)
            self._failures_left = max(0, self._failures_left - tries)
            self._first_try_s = None

    def transmission_ended(self, now_s: float) -> None:
        self._transmitting = False
        self._listening_from_s = now_s + self._parameters.receive_turnaround_s

    def contend(self, wanted: bool, now_s: float) -> bool:
        """Seek the channel or withdraw, and say whether it is won. The winner must `transmit`."""
        if not wanted:
            self._failures_left = self._first_try_s = None
            return False
        if self._failures_left is None:
            self._failures_left = self.draw_failures()
        if self.quiet and self._first_try_s is None:
            self._first_try_s = max(now_s, self._listening_from_s)
        return self.deadline_s is not None and self.deadline_s <= now_s

    def transmit(
        self, frames: Sequence[bytes], labels: Sequence[str], now_s: float, resent_frames: int = 0
    ) -> Transmit:
        """Commit a burst. It leaves after the lead, whatever appears on the channel meanwhile."""
        self._transmitting = True
        self._failures_left = self._first_try_s = None
        start_s = now_s + self._lead_s + self._parameters.transmit_turnaround_s
        return Transmit(tuple(frames), start_s, tuple(labels), resent_frames)

    def draw_failures(self) -> int:
        """Give the number of tries that fail before one access."""
        persistence = self._parameters.persistence
        if persistence == 1:
            return 0
        failures = floor(log(1 - self._random.random()) / log(1 - persistence))
        return min(failures, self._parameters.access_tries)


def mean_failures(parameters: Vdl2Parameters) -> float:
    """Give the mean number of tries that fail before one access."""
    refusal = 1 - parameters.persistence
    return refusal * (1 - refusal**parameters.access_tries) / parameters.persistence
