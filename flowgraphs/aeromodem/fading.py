"""Ionospheric channels, as the Watterson model describes them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Fading:
    """Two Rayleigh paths of equal mean power, each with a Gaussian Doppler spectrum.

    `delay_s` is the time between the paths. `spread_hz` is twice the standard deviation of a
    path's Doppler power spectrum.
    """

    delay_s: float
    spread_hz: float


PRESETS: dict[str, Fading] = {
    # CCIR Recommendation 520
    "ccir-good": Fading(0.5e-3, 0.1),
    "ccir-moderate": Fading(1e-3, 0.5),
    "ccir-poor": Fading(2e-3, 1.0),
    "ccir-flutter": Fading(0.5e-3, 10.0),
    # ITU-R F.1487, by latitude and by the state of the ionosphere
    "low-quiet": Fading(0.5e-3, 0.5),
    "low-moderate": Fading(2e-3, 1.5),
    "low-disturbed": Fading(6e-3, 10.0),
    "mid-quiet": Fading(0.5e-3, 0.1),
    "mid-moderate": Fading(1e-3, 0.5),
    "mid-disturbed": Fading(2e-3, 1.0),
    "mid-nvis": Fading(7e-3, 1.0),  # disturbed, at near-vertical incidence
    "high-quiet": Fading(1e-3, 0.5),
    "high-moderate": Fading(3e-3, 10.0),
    "high-disturbed": Fading(7e-3, 30.0),
}
