"""The host's time, how it passes, and where a radio's own clock stands against it."""

import select
import time
from collections.abc import Callable, Collection, Mapping
from typing import Protocol

from aeromodem.errors import RadioError

COARSE_STEP_S = 0.1  # of samples, which the smallest of sockets and USB buffers can hold
_ROUND_TRIPS = 5
_LARGEST_DRIFT_S = 0.002


class Paced(Protocol):
    """What a pace needs of a radio."""

    @property
    def queued(self) -> tuple[str, int]:
        """Its device arguments, and how many bursts that device has been sent."""

    def fileno(self) -> int: ...

    def catch_up(self) -> None: ...


class Stepper(Protocol):
    def advance(self, to_s: float, bursts: Mapping[str, int], timeout_s: float) -> bool:
        """Moves time on, once each device holds what it needs until then of so many bursts."""


class Pace(Protocol):
    patience_s: float
    """The real time for which a radio may keep the host waiting."""

    @property
    def now_s(self) -> float: ...

    def wait(self, until_s: float, radios: Collection[Paced], *, coarse: bool = False) -> None:
        """Lets time pass, though perhaps not all the way. `coarse` is for a caller that does not
        answer what it hears."""


class RealTime:
    patience_s = 5.0

    @property
    def now_s(self) -> float:
        return time.monotonic()

    def wait(self, until_s: float, radios: Collection[Paced], *, coarse: bool = False) -> None:
        select.select(list(radios), [], [], max(0.0, until_s - self.now_s))


class SteppedTime:
    """The time of a virtual cable that waits for the host, and for nothing else.

    A step is taken once the devices hold what they are to send in it, and ends when the receivers
    have dealt with its samples. So a busy host makes nothing late, and silence passes quickly.
    """

    patience_s = 60.0

    def __init__(self, stepper: Stepper, step_s: float) -> None:
        self.now_s = 0.0
        self._stepper = stepper
        self._step_s = step_s

    def wait(self, until_s: float, radios: Collection[Paced], *, coarse: bool = False) -> None:
        if until_s <= self.now_s:
            return
        to_s = min(until_s, self.now_s + (COARSE_STEP_S if coarse else self._step_s))
        if not self._stepper.advance(to_s, dict(each.queued for each in radios), self.patience_s):
            raise RadioError("a burst never reached its virtual radio")
        self.now_s = to_s
        for radio in radios:
            radio.catch_up()


class DeviceTime:
    """A device's time less the host's.

    The offset is held still, so that slots keep their places on the device's clock. It moves only
    when the two clocks have drifted far enough apart to eat into the transmit lead.
    """

    def __init__(self, read_device_s: Callable[[], float], pace: Pace) -> None:
        self._read_device_s = read_device_s
        self._pace = pace
        _, self._measured_s = self._measure()
        self.offset_s = self._measured_s

    def follow(self) -> None:
        round_trip_s, measured_s = self._measure()
        drift_s = measured_s - self._measured_s
        if abs(drift_s) > _LARGEST_DRIFT_S + round_trip_s:
            self._measured_s = measured_s
            self.offset_s += drift_s

    def _measure(self) -> tuple[float, float]:
        """The quickest of a few round trips, and the offset that it shows."""
        return min(self._round_trip() for _ in range(_ROUND_TRIPS))

    def _round_trip(self) -> tuple[float, float]:
        before_s, device_s, after_s = self._pace.now_s, self._read_device_s(), self._pace.now_s
        return after_s - before_s, device_s - (before_s + after_s) / 2
