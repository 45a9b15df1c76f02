"""How strongly, and how late, one station's signal reaches the others."""

import math
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from aerorig.air.tracks import EARTH_RADIUS_M
from aerorig.core.settings import Settings

LIGHT_M_S = 299_792_458.0
Values = NDArray[np.float64]

RIG_CO_CHANNEL_DB = 13.0
"""How much weaker another signal must be for the rig's VHF receiver to decode most long frames."""
_SNR_AT_SENSITIVITY_DB = 15.0
"""What the rig's VHF receiver is required to work at."""
_HORIZON_M = math.sqrt(2 * 4 / 3 * EARTH_RADIUS_M)
"""Times the root of the height in metres, in a standard atmosphere."""
_DIFFRACTION_DB_PER_M = 0.48e-3
"""Past the horizon of a smooth Earth, at 137 MHz (ITU-R P.526)."""
_NEAREST_M = 300.0
_IONOSPHERE_M = 300_000.0
_HF_REFERENCE_M = 3_000_000.0
"""The length of the path that an HF link's `snr_db` holds for, and that its `delay_s` assumes."""


class Coverage(Protocol):
    @property
    def frequency_hz(self) -> float: ...

    @property
    def sensed_db(self) -> float:
        """The SNR from which a signal makes the channel busy."""

    @property
    def interference_db(self) -> float:
        """How much more harm other signals do to the receivers under study than to the rig's."""

    def reach(
        self, on_ground: bool, chord_m: Values, height_m: float, heights_m: Values
    ) -> tuple[Values, Values]:
        """Give a sender's SNR at each station, and the length of each path."""

    def tolerance_hz(self, on_ground: bool) -> float:
        """Give how far a station's oscillator may be off."""


class VhfCoverage(Settings):
    """Free space up to the radio horizon."""

    frequency_mhz: float = Field(136.975, ge=118, le=137)
    """The channel's frequency. The default is the common signalling channel."""
    aircraft_dbm: float = Field(42.0, ge=0, le=60)
    """The aircraft's transmit power. The default is assumed."""
    ground_dbm: float = Field(44.0, ge=0, le=60)
    """The ground stations' transmit power. The default is assumed."""
    feeder_loss_db: float = Field(3.0, ge=-10, le=30)
    """The cable's loss at each end, less the antenna's gain. The default is assumed."""
    sensitivity_dbm: float = Field(-98.0, ge=-130, le=-50)
    """The level that gives the rig's receiver an SNR of 15 dB. The default is the standard's,
    unconfirmed."""
    busy_dbm: float = Field(-90.0, ge=-130, le=60)
    """The level from which the channel counts as busy. The default is the standard's,
    unconfirmed."""
    co_channel_db: float = Field(20.0, ge=RIG_CO_CHANNEL_DB, le=60)
    """How much weaker another signal must be to do no harm. The rig's receiver needs 13 dB, so
    other signals are raised by the difference. The default is that of Park Air's T6 ground
    radio."""

    @property
    def frequency_hz(self) -> float:
        return self.frequency_mhz * 1e6

    @property
    def is_best_case(self) -> bool:
        """Whether any figure is kinder than its default."""
        usual = VhfCoverage()
        less_is_kinder = ("feeder_loss_db", "sensitivity_dbm", "busy_dbm", "co_channel_db")
        return any(getattr(self, key) < getattr(usual, key) for key in less_is_kinder) or (
            self.aircraft_dbm > usual.aircraft_dbm or self.ground_dbm > usual.ground_dbm
        )

    @property
    def noise_dbm(self) -> float:
        return self.sensitivity_dbm - _SNR_AT_SENSITIVITY_DB

    @property
    def sensed_db(self) -> float:
        return self.busy_dbm - self.noise_dbm

    @property
    def interference_db(self) -> float:
        return self.co_channel_db - RIG_CO_CHANNEL_DB

    def reach(
        self, on_ground: bool, chord_m: Values, height_m: float, heights_m: Values
    ) -> tuple[Values, Values]:
        path_m = np.maximum(np.hypot(chord_m, heights_m - height_m), _NEAREST_M)
        horizon_m = _HORIZON_M * (np.sqrt(np.abs(heights_m)) + math.sqrt(abs(height_m)))
        power_dbm = self.ground_dbm if on_ground else self.aircraft_dbm
        at_1_m_db = power_dbm - 2 * self.feeder_loss_db - self.noise_dbm
        at_1_m_db -= 20 * math.log10(4 * math.pi * self.frequency_hz / LIGHT_M_S)
        beyond_db = _DIFFRACTION_DB_PER_M * np.maximum(chord_m - horizon_m, 0)
        return at_1_m_db - 20 * np.log10(path_m) - beyond_db, path_m

    def tolerance_hz(self, on_ground: bool) -> float:
        """With Doppler, the two stay within the ±826 Hz that a ground receiver accepts."""
        return self.frequency_mhz * (1 if on_ground else 4)


@dataclass(frozen=True)
class HfCoverage:
    """One reflection from the ionosphere, with the loss of free space along that path.

    The link's SNR is fitted to real traffic on paths of all lengths, so a short one gains nothing.
    """

    snr_db: float
    frequency_hz: float
    sensed_db = math.inf
    interference_db = 0.0

    def reach(
        self, on_ground: bool, chord_m: Values, height_m: float, heights_m: Values
    ) -> tuple[Values, Values]:
        ground_m = 2 * EARTH_RADIUS_M * np.arcsin(np.minimum(chord_m / (2 * EARTH_RADIUS_M), 1))
        path_m = np.hypot(ground_m, 2 * _IONOSPHERE_M)
        return self.snr_db - 20 * np.log10(np.maximum(path_m / _HF_REFERENCE_M, 1)), path_m

    def tolerance_hz(self, on_ground: bool) -> float:
        return 10.0 if on_ground else 20.0
