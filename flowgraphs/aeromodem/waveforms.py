"""The waveforms by name."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, TypeAlias, TypeVar

from aeromodem import _native, hfdl, vdl2
from aeromodem.bursts import Burst
from aeromodem.errors import InputError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Samples: TypeAlias = "NDArray[np.complex64]"  # in quotes, so that a loopback needs no NumPy
_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Waveform:
    """A C++ modem, and what files, radios and error-rate curves must know of its signal."""

    name: str
    centre_hz: float
    """Where the signal lies above the channel's nominal frequency, and so in a file."""
    half_bandwidth_hz: float
    """How far the signal reaches from its centre."""
    largest_offset_hz: float
    """The carrier offset that the receiver is made for."""
    neighbour_hz: float
    """How far from the centre an unwanted signal may begin."""
    file_rate_hz: float
    """The sample rate of a new file, unless another is asked for."""
    snr_name: str
    curve_snrs_db: tuple[float, ...]
    """Where the error rate falls from all to none."""
    check_checksums: Callable[[Burst], None]
    """Raises InputError unless a receiver would take every frame as intact."""
    random_burst: Callable[[random.Random, int | None, int | None, int | None], Burst]
    """Makes one sound frame, given its octets, bit rate and slots, or None for the usual ones."""
    fades: bool = False
    """Whether it travels by way of the ionosphere."""

    @cached_property
    def modem(self) -> _native.Modem:
        return _native.Modem(self.name)

    @cached_property
    def sample_rate_hz(self) -> float:
        """The rate at which the receiver and the channel work."""
        return self.modem.sample_rate_hz

    def symbols(self, burst: Burst) -> Samples:
        """Every symbol of the burst. Raises InputError if it cannot be sent."""
        return _encoded(self.modem.symbols, burst)

    def check(self, burst: Burst) -> None:
        """Raises InputError if the burst cannot be sent."""
        self.duration_s(burst)

    def duration_s(self, burst: Burst) -> float:
        """The time on air, from the start of the first symbol period to the end of the last."""
        return _duration_s(self.name, burst)

    def modulator(self, burst: Burst, sample_rate_hz: float | None = None) -> _native.Modulator:
        """Gives `samples` piece by piece."""
        self.check(burst)
        return _native.Modulator(self.modem, burst, sample_rate_hz or self.sample_rate_hz)

    def samples(self, burst: Burst, sample_rate_hz: float | None = None) -> Samples:
        """The burst at unit mean power, centred on 0 Hz, from `modem.pulse_tail_s` before it."""
        modulator = self.modulator(burst, sample_rate_hz)
        return modulator.take(modulator.remaining)


WAVEFORMS = {
    "vdl2": Waveform(
        name="vdl2",
        centre_hz=0,
        half_bandwidth_hz=8_400,
        largest_offset_hz=1_000,
        neighbour_hz=15_600,
        file_rate_hz=105_000,
        snr_name="Es/N0",
        curve_snrs_db=(12, 13, 14, 15, 16, 17, 18),
        check_checksums=vdl2.check_checksums,
        random_burst=vdl2.random_burst,
    ),
    "hfdl": Waveform(
        name="hfdl",
        centre_hz=1_440,
        half_bandwidth_hz=1_179,
        largest_offset_hz=75,
        neighbour_hz=1_800,
        file_rate_hz=12_000,
        snr_name="SNR in 3 kHz",
        curve_snrs_db=tuple(range(-8, 8)),
        check_checksums=hfdl.check_checksums,
        random_burst=hfdl.random_burst,
        fades=True,
    ),
}


def _encoded(encode: Callable[[Burst], _Result], burst: Burst) -> _Result:
    for choice in (burst.bit_rate, burst.slots):
        if choice is not None and not 0 < choice < 2**31:
            raise InputError(f"{choice} is neither a bit rate nor a number of slots")
    try:
        return encode(burst)
    except ValueError as error:
        raise InputError(str(error)) from None


@lru_cache(maxsize=16)
def _duration_s(name: str, burst: Burst) -> float:
    """On VDL2 it takes stuffing the frames, and a link asks more than once about each burst."""
    modem = WAVEFORMS[name].modem
    return _encoded(modem.symbol_count, burst) / modem.symbol_rate_hz


def waveform(name: str) -> Waveform:
    try:
        return WAVEFORMS[name.lower()]
    except KeyError:
        raise InputError(f"unknown waveform {name!r}; choose {' or '.join(WAVEFORMS)}") from None
