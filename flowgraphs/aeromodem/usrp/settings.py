"""How a radio is to be set up. Importing this does not load GNU Radio."""

from collections.abc import Mapping
from dataclasses import dataclass

SAMPLE_RATE_HZ = 250_000.0
"""The lowest round rate that a B2xx, an N2x0 and an X3x0 all have."""
INTERNAL = "internal"
USB_BUFFERS = {"num_recv_frames": "256", "num_send_frames": "256"}
"""About 2 s each way at 250 kS/s. With UHD's 16, a host that pauses for 130 ms loses samples."""


@dataclass(frozen=True)
class RadioSettings:
    """None leaves a setting as UHD has it."""

    arguments: str
    frequency_hz: float
    lo_offset_hz: float = 0.0
    sample_rate_hz: float = SAMPLE_RATE_HZ
    tx_gain_db: float = 0.0
    rx_gain_db: float = 0.0
    subdev: str | None = None
    tx_antenna: str | None = None
    rx_antenna: str | None = None
    clock_source: str = INTERNAL
    time_source: str = INTERNAL
    daughterboard: str | None = None
    """What must be fitted: "lf", "wbx" or "ubx"."""


def parse_arguments(arguments: str) -> dict[str, str]:
    """UHD's device arguments, such as ``type=b200,serial=31A0001``."""
    pairs = (each.partition("=") for each in arguments.split(",") if each.strip())
    return {key.strip(): value.strip() for key, _, value in pairs}


def format_arguments(arguments: Mapping[str, str]) -> str:
    return ",".join(f"{key}={value}" for key, value in arguments.items())
