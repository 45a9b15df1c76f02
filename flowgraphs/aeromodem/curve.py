"""Frame error rate against SNR, measured through the loopback."""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from statistics import NormalDist

from aeromodem.bursts import Arrival, Burst
from aeromodem.channel import make_scene
from aeromodem.errors import InputError
from aeromodem.fading import PRESETS, Fading
from aeromodem.loopback import Loopback
from aeromodem.waveforms import Waveform

NO_FADING = "awgn"
_Z_95 = NormalDist().inv_cdf(0.975)

MOST_BURSTS = 100_000_000


@dataclass(frozen=True)
class Conditions:
    """All but the SNR. Each burst has the whole of both offsets, with signs drawn at random."""

    seed: int
    bursts: int
    octets: int | None = None
    bit_rate: int | None = None
    slots: int | None = None
    channel: str = NO_FADING
    carrier_offset_hz: float = 0
    clock_offset_ppm: float = 0


@dataclass(frozen=True)
class Point:
    snr_db: float
    octets: int
    bit_rate: int | None
    slots: int | None
    sent: int
    decoded: int
    wrong: int
    """Frames given as intact that were not sent, or were given twice."""
    error_rate: float
    error_rate_low: float
    """With `error_rate_high`, the 95 % Wilson interval."""
    error_rate_high: float


def measure_curve(
    waveform: Waveform,
    snrs_db: Sequence[float],
    conditions: Conditions,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Iterator[Point]:
    """Sends one frame a burst. A point's result does not depend on which others are measured."""
    if conditions.bursts < 1:
        raise InputError(f"a point needs at least 1 frame, not {conditions.bursts}")
    if conditions.bursts > MOST_BURSTS:
        raise InputError(f"a point takes at most {MOST_BURSTS:,} frames, not {conditions.bursts}")
    fading = _fading(conditions.channel)
    example = draw_arrival(waveform, conditions, random.Random(0))
    for snr_db in snrs_db:  # so that a bad last point is refused before the first is measured
        make_scene(waveform, [example], 0, snr_db, fading, ())

    with Loopback(waveform) as loopback:
        for number, snr_db in enumerate(snrs_db):
            draw = random.Random(f"{conditions.seed} {float(snr_db)}")
            decoded = wrong = 0
            for sent in range(1, conditions.bursts + 1):
                arrival = draw_arrival(waveform, conditions, draw)
                heard = loopback.carry(
                    [arrival], seed=draw.getrandbits(64), snr_db=snr_db, fading=fading
                )
                frames = [frame.data for frame in heard if frame.intact]
                arrived = arrival.burst.frames[0] in frames
                decoded += arrived
                wrong += len(frames) - arrived
                progress(number * conditions.bursts + sent, len(snrs_db) * conditions.bursts)
            yield _point(snr_db, example.burst, conditions.bursts, decoded, wrong)


def wilson_interval(count: int, trials: int) -> tuple[float, float]:
    """The 95 % interval for a proportion. It stays honest at counts of none and of all."""
    centre = count + _Z_95**2 / 2
    reach = _Z_95 * math.sqrt(count * (trials - count) / trials + _Z_95**2 / 4)
    scale = trials + _Z_95**2
    return (
        (centre - reach) / scale if count > 0 else 0.0,
        (centre + reach) / scale if count < trials else 1.0,
    )


def _fading(channel: str) -> Fading | None:
    choices = {NO_FADING: None, **PRESETS}
    try:
        return choices[channel.lower().replace("_", "-")]
    except KeyError:
        raise InputError(f"unknown channel {channel!r}; choose from {', '.join(choices)}") from None


def draw_arrival(waveform: Waveform, conditions: Conditions, draw: random.Random) -> Arrival:
    return Arrival(
        waveform.random_burst(draw, conditions.octets, conditions.bit_rate, conditions.slots),
        start_s=0,
        carrier_offset_hz=draw.choice((-1, 1)) * conditions.carrier_offset_hz,
        clock_offset_ppm=draw.choice((-1, 1)) * conditions.clock_offset_ppm,
        fading_seed=draw.getrandbits(32),
    )


def _point(snr_db: float, burst: Burst, sent: int, decoded: int, wrong: int) -> Point:
    lost = sent - decoded
    mode = len(burst.frames[0]), burst.bit_rate, burst.slots
    return Point(snr_db, *mode, sent, decoded, wrong, lost / sent, *wilson_interval(lost, sent))
