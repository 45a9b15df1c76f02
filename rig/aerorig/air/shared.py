"""One frequency that many stations share, each from a place of its own.

A burst is decoded only at the stations that it is for, and there together with every signal that
overlaps it. No station is told of the carrier: it asks, when it has something to do.
"""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from random import Random
from typing import TYPE_CHECKING

from aeromodem.bursts import Burst, Frame
from aeromodem.fading import Fading
from aerorig.air.coverage import Coverage
from aerorig.air.hopeless import HOPELESS_DB, is_wrecked
from aerorig.air.loopback import SENSE_S
from aerorig.air.seating import Reach, Seat, Seating, Terminal
from aerorig.air.tracks import Track
from aerorig.air.usrp import as_bench_fault
from aerorig.core.scheduler import Scheduler
from aerorig.core.seeds import derive_seed
from aerorig.events import BurstReached

if TYPE_CHECKING:
    from aeromodem.waveforms import Samples

_HARMLESS_DB = -20.0
"""A signal this far below the noise is left out."""
_REMEMBERED_S = 12.0
"""Longer than two bursts, and than a station that wants the channel ever sleeps."""
_LONGEST_DELAY_S = {"vdl2": 0.01, "hfdl": 0.07}
_SAME_BURST_S = {"vdl2": 0.001, "hfdl": 0.05}
"""A receiver finds a burst's start this close to when it arrived."""


@dataclass(eq=False, slots=True)
class _Signal:
    number: int
    sender: Seat
    burst: Burst
    sent_s: float
    start_s: float
    end_s: float
    reach: Reach
    samples: "Samples | None" = None


class SharedAir:
    def __init__(
        self,
        waveform_name: str,
        coverage: Coverage,
        fading: Fading | None,
        scheduler: Scheduler,
        seed: int,
        report: Callable[[BurstReached], None],
    ) -> None:
        with as_bench_fault():
            from aeromodem.direct import DirectModem, Ray
            from aeromodem.waveforms import waveform
        self._modem, self._ray = DirectModem(waveform(waveform_name), fading), Ray
        self._fades = fading is not None
        self._hopeless_db = HOPELESS_DB[waveform_name]
        self._longest_delay_s = _LONGEST_DELAY_S[waveform_name]
        self._same_burst_s = _SAME_BURST_S[waveform_name]
        self._coverage = coverage
        self._interference_db = coverage.interference_db
        self._is_vdl2 = waveform_name == "vdl2"
        self._seating = Seating(coverage)
        self._scheduler = scheduler
        self._seed = seed
        self._random = Random(derive_seed(seed, "noise"))
        self._report = report
        self._signals: deque[_Signal] = deque()
        self._longest_s = 0.0
        self._bursts = 0

    def join(self, name: str, on_ground: bool, track: Track, terminal: Terminal) -> Seat:
        error = Random(derive_seed(self._seed, "oscillator", name)).uniform(-1, 1)
        oscillator_hz = error * self._coverage.tolerance_hz(on_ground)
        seat = Seat(name, on_ground, track, terminal, oscillator_hz, self._scheduler.now_s)
        self._seating.add(seat)
        return seat

    def leave(self, seat: Seat) -> None:
        self._seating.remove(seat)

    def load(self, seat: Seat) -> float:
        return self._seating.load(seat, self._scheduler.now_s)

    def transmit(
        self, sender: Seat, burst: Burst, start_s: float, to: Sequence[Seat] | None
    ) -> tuple[int, float]:
        """Send a burst to those seats, or to every aircraft. Give its number and its end."""
        now_s, signals = self._scheduler.now_s, self._signals
        end_s, reach = start_s + self._modem.duration_s(burst), self._seating.reach(sender, now_s)
        self._bursts += 1
        signal = _Signal(self._bursts, sender, burst, now_s, start_s, end_s, reach)
        while signals and signals[0].end_s < now_s - _REMEMBERED_S:
            signals.popleft()
        signals.append(signal)
        self._longest_s = max(self._longest_s, end_s - now_s)
        if self._is_vdl2:
            self._seating.occupy(sender, reach, start_s, end_s)
        if to is None:
            seats = self._seating.seats.values()
            to = [each for each in seats if not each.on_ground]
            to = [each for each in to if reach.snr_db.item(each.index) > self._hopeless_db]
        last_s = end_s + max((reach.delay_s.item(each.index) for each in to), default=0.0)
        self._scheduler.call_at(end_s, sender.terminal.transmission_ended)
        self._scheduler.call_at(last_s, partial(self._arrived, signal, to))
        return signal.number, end_s

    def carrier(self, seat: Seat, since_s: float) -> list[tuple[float, float]]:
        """Give the spells in which a seat finds the channel busy, if they end after `since_s`."""
        if not (self._is_vdl2 and self._seating.may_be_busy(seat, since_s)):
            return []
        index, spans = seat.index, []
        oldest_s = max(since_s - self._longest_s - self._longest_delay_s, seat.joined_s)
        for signal in reversed(self._signals):
            if signal.sent_s <= oldest_s:
                break
            if signal.reach.sensed.item(index):
                late_s = signal.reach.delay_s.item(index) + SENSE_S
                if signal.end_s + late_s > since_s:
                    spans.append((signal.start_s + late_s, signal.end_s + late_s))
        if len(spans) < 2:
            return spans
        spans.sort()
        spells = spans[:1]
        for from_s, until_s in spans:
            if from_s > spells[-1][1]:
                spells.append((from_s, until_s))
            elif until_s > spells[-1][1]:
                spells[-1] = spells[-1][0], until_s
        return spells

    def _arrived(self, signal: _Signal, to: Sequence[Seat]) -> None:
        slack_s, others = self._longest_delay_s, []
        for other in reversed(self._signals):
            if other.sent_s < signal.start_s - self._longest_s - slack_s:
                break
            if other is not signal and other.end_s + slack_s > signal.start_s:
                others.append(other)
        present = [each for each in to if each.index >= 0]
        decoded = overlapped = captured = 0
        for seat in present:
            frames, met_another = self._receive(signal, others, seat)
            whole = sum(each.intact for each in frames) == len(signal.burst.frames)
            decoded += whole
            overlapped += met_another
            captured += whole and met_another
            if frames:
                seat.terminal.heard(frames)
        self._report(
            BurstReached(
                burst=signal.number,
                receivers=len(present),
                decoded=decoded,
                overlapped=overlapped,
                captured=captured,
            )
        )

    def _receive(
        self, signal: _Signal, others: list[_Signal], seat: Seat
    ) -> tuple[list[Frame], bool]:
        """Give the frames, and say whether the seat was sending, or another signal was there."""
        index = seat.index
        snr_db, delay_s = signal.reach.snr_db.item(index), signal.reach.delay_s.item(index)
        start_s, end_s = signal.start_s + delay_s, signal.end_s + delay_s
        rivals, blanked = [(signal, start_s, 0.0)], []
        hopeless = snr_db <= self._hopeless_db
        for other in others:
            if other.sender is seat:
                if other.start_s < end_s and start_s < other.end_s:
                    blanked.append((other.start_s, other.end_s))
            elif other.sent_s > seat.joined_s:
                late_s = other.reach.delay_s.item(index)
                from_s, until_s = other.start_s + late_s, other.end_s + late_s
                other_db = other.reach.snr_db.item(index) + self._interference_db
                if from_s < end_s and start_s < until_s and other_db > _HARMLESS_DB:
                    rivals.append((other, from_s, other_db - snr_db))
                    if self._is_vdl2 and not hopeless and snr_db - other_db <= self._hopeless_db:
                        span_s = from_s - start_s, until_s - start_s
                        hopeless = is_wrecked(signal.burst, end_s - start_s, *span_s)
        met_another = bool(blanked) or any(gain_db + snr_db > 0 for *_, gain_db in rivals[1:])
        if hopeless:
            return [], met_another
        rays = [
            self._ray(self._samples(each), at_s, gain_db, *self._path(each.sender, seat))
            for each, at_s, gain_db in rivals
        ]
        origin_s, frames = self._modem.receive(rays, self._random.getrandbits(63), snr_db, blanked)
        # A frame of another burst is left to that burst's own turn. A radio rates a station by
        # its level, so the frames state that and not the modem's estimate.
        return [
            Frame(each.data, origin_s + each.time_s, snr_db, intact=each.intact)
            for each in frames
            if abs(origin_s + each.time_s - start_s) < self._same_burst_s
            and not any(each.data in rival.burst.frames for rival, *_ in rivals[1:])
        ], met_another

    def _samples(self, signal: _Signal) -> "Samples":
        if signal.samples is None:
            signal.samples = self._modem.modulate(signal.burst)
        return signal.samples

    def _path(self, sender: Seat, receiver: Seat) -> tuple[float, int]:
        """Give the carrier's offset and the fading's seed, which is the same both ways."""
        offset_hz = self._seating.offset_hz(sender, receiver) if sender.index >= 0 else 0.0
        names = sorted((sender.name, receiver.name))
        return offset_hz, derive_seed(self._seed, "fading", *names) if self._fades else 0
