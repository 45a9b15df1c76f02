"""The air as two USRPs and a cable. The channel model is applied before a burst leaves."""

import contextlib
import itertools
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Protocol, runtime_checkable

from aeromodem.bursts import Arrival, Burst
from aeromodem.errors import RadioError
from aerorig.air.loopback import SENSE_S, Propagation
from aerorig.air.medium import Excerpt, Listener, Weakening, Weakenings
from aerorig.core.errors import BenchError, UsageError
from aerorig.core.scheduler import Alarm, Scheduler
from aerorig.core.seeds import derive_seed

if TYPE_CHECKING:
    from aeromodem.usrp.pair import RadioPair
    from aeromodem.usrp.process import RemotePair

_WATCH_PERIOD_S = 1.0
_MARGIN_SYMBOLS = 64


@contextlib.contextmanager
def as_bench_fault() -> Iterator[None]:
    try:
        yield
    except RadioError as error:
        raise BenchError(str(error)) from None
    except ImportError as error:
        raise BenchError(
            f"GNU Radio is out of reach ({error}); it must be installed, Aerorig must be built for "
            "this release of Debian, and its environment must be made with "
            "`/usr/bin/python3 -m venv --system-site-packages`"
        ) from None


def require_gnu_radio() -> None:
    with as_bench_fault():
        import aeromodem.build  # noqa: F401 - it loads GNU Radio and the modems


@runtime_checkable
class RadioClock(Protocol):
    @property
    def origin_s(self) -> float:
        """When the run began, on the radios' pace."""

    def watch(self, source: int, action: Callable[[], None]) -> None: ...

    def unwatch(self, source: int) -> None: ...


@dataclass(frozen=True)
class Attenuation:
    """A link's setting of the programmable attenuator, and what changes it."""

    usual_db: float
    set_db: Callable[[float], None]


class _AttenuatorFades(Weakenings):
    """The attenuator makes each fade. Only outages stay in this list, to be modelled."""

    def __init__(self, attenuation: Attenuation, scheduler: Scheduler) -> None:
        super().__init__()
        self._attenuation = attenuation
        self._scheduler = scheduler
        self._depths_db: list[float] = []

    def append(self, fade: Weakening) -> None:
        if fade.depth_db is None:
            super().append(fade)
            return
        self._change(self._depths_db.append, fade.depth_db)
        end = partial(self._change, self._depths_db.remove, fade.depth_db)
        self._scheduler.call_at(self._scheduler.now_s + fade.until_s - fade.from_s, end)

    def _change(self, edit: Callable[[float], None], depth_db: float) -> None:
        edit(depth_db)
        self._attenuation.set_db(self._attenuation.usual_db + max(self._depths_db, default=0.0))


class RadioAir:
    """One run's use of the radios. Whatever goes wrong with them is a BenchError.

    A station that stands for other traffic has no radio, so its bursts are not transmitted. They
    are sensed by their times, and deafen both receivers as a collision would.
    """

    def __init__(
        self,
        pair: "RadioPair | RemotePair",
        propagation: Propagation,
        scheduler: Scheduler,
        seed: int,
        attenuation: Attenuation | None = None,
    ) -> None:
        if not isinstance(scheduler.clock, RadioClock):
            raise UsageError(f"radios can't run on the {scheduler.clock.name} clock")
        self._clock: RadioClock = scheduler.clock
        self.fades = _AttenuatorFades(attenuation, scheduler) if attenuation else Weakenings()
        self._pair = pair
        self._propagation = propagation
        self._scheduler = scheduler
        self._seed = seed
        self._listeners: dict[str, Listener] = {}
        self._signals_sensed: Counter[str] = Counter()
        self._bursts = itertools.count()
        self._retired = False
        self._descriptors = dict(pair.descriptors)
        self._carriers = dict.fromkeys(self._descriptors, False)
        self._watchdog = Alarm(scheduler, self._watch)
        self._watchdog.set(scheduler.now_s + _WATCH_PERIOD_S)

    def attach(self, station: str, listener: Listener) -> None:
        self._listeners[station] = listener
        if station in self._descriptors:
            self._clock.watch(self._descriptors[station], partial(self._receive, station))

    def transmit(self, station: str, burst: Burst, start_s: float) -> float:
        self._check_current()
        end_s = start_s + self._pair.waveform.duration_s(burst)
        at, delay_s = self._scheduler.call_at, self._propagation.delay_s
        at(end_s, self._listeners[station].transmission_ended)
        arrives_s = self._clock.origin_s + start_s + delay_s
        if station in self._descriptors:
            on_arrival = start_s + delay_s, end_s + delay_s
            self._send(station, burst, arrives_s, self.fades.gain_db(*on_arrival))
            for from_s, until_s in self.fades.outages(*on_arrival):
                self._blank(self._clock.origin_s + from_s, self._clock.origin_s + until_s)
        else:
            self._blank(arrives_s, arrives_s + end_s - start_s)
        for other in self._listeners:
            if other != station and not {other, station} <= self._descriptors.keys():
                lag_s = delay_s + SENSE_S - self._propagation.foresight_s
                at(start_s + lag_s, partial(self._sense, other, +1))
                at(end_s + lag_s, partial(self._sense, other, -1))
        return end_s

    def confirm(self) -> None:
        self._check_current()
        with as_bench_fault():
            self._pair.confirm()
        for station in self._descriptors:
            self._receive(station)

    def excerpt(self, receiver: str, start_s: float, end_s: float) -> Excerpt | None:
        arrives_s = self._clock.origin_s + self._propagation.delay_s
        margin_s = _MARGIN_SYMBOLS / self._pair.waveform.modem.symbol_rate_hz
        try:
            found = self._pair.excerpt(
                receiver, arrives_s + start_s - margin_s, arrives_s + end_s + margin_s
            )
        except RadioError:  # The samples went with the radios' process.
            return None
        return found and Excerpt(found[0] - self._clock.origin_s, found[1])

    def retire(self) -> None:
        """Give the radios up to the next run."""
        self._retired = True
        for station in self._listeners.keys() & self._descriptors.keys():
            with contextlib.suppress(KeyError):  # The clock was closed first.
                self._clock.unwatch(self._descriptors[station])

    def _check_current(self) -> None:
        if self._retired:
            raise UsageError("this session is over: its radios have gone to a later handshake")

    def _send(self, station: str, burst: Burst, arrives_s: float, gain_db: float) -> None:
        from aeromodem.usrp.transmit import Transmission

        path = self._propagation
        # The two ends see each other's oscillators off in opposite senses, through one ionosphere.
        sense = 1 if station == min(self._descriptors) else -1
        arrival = Arrival(
            burst,
            arrives_s,
            gain_db=gain_db,
            carrier_offset_hz=sense * path.carrier_offset_hz,
            clock_offset_ppm=sense * path.clock_offset_ppm,
            fading_seed=derive_seed(self._seed, "fading"),
        )
        seed = derive_seed(self._seed, "noise", next(self._bursts))
        with as_bench_fault():
            self._pair.send(station, Transmission(arrival, seed, path.snr_db, path.fading))

    def _blank(self, from_s: float, to_s: float) -> None:
        with as_bench_fault():
            self._pair.blank(from_s, to_s)

    def _receive(self, station: str) -> None:
        with as_bench_fault():
            heard = self._pair.poll(station)
        frames = (replace(each, time_s=each.time_s - self._clock.origin_s) for each in heard.frames)
        for _, of_one_burst in itertools.groupby(frames, lambda frame: frame.time_s):
            self._listeners[station].heard(list(of_one_burst))
        for busy in heard.carrier:
            if busy != self._carriers[station]:
                self._carriers[station] = busy
                self._sense(station, +1 if busy else -1)

    def _sense(self, station: str, change: int) -> None:
        was_busy = self._signals_sensed[station] > 0
        self._signals_sensed[station] += change
        if was_busy != (self._signals_sensed[station] > 0):
            self._listeners[station].carrier_changed(not was_busy)

    def _watch(self) -> None:
        self._check_current()
        with as_bench_fault():
            self._pair.watch()
        for station in self._descriptors:
            self._receive(station)
        self._watchdog.set(self._scheduler.now_s + _WATCH_PERIOD_S)
