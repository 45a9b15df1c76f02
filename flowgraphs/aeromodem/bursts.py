"""What the modems take and give. Importing this does not load GNU Radio."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Burst:
    """One transmission: AVLC frames with their FCS on VDL2, or one PDU and its mode on HFDL."""

    frames: tuple[bytes, ...]
    bit_rate: int | None = None
    slots: int | None = None


@dataclass(frozen=True)
class Frame:
    """A received frame, with what the receiver measured on its burst."""

    data: bytes
    time_s: float
    """The start of the burst's first symbol period."""
    snr_db: float = 0.0
    """An estimate: Es/N0 on VDL2, the SNR in 3 kHz on HFDL."""
    carrier_offset_hz: float = 0.0
    corrections: int = 0
    """What error correction changed in the burst: octets on VDL2, channel bits on HFDL."""
    bit_rate: int | None = None
    slots: int | None = None
    intact: bool = True
    """False for an HFDL PDU whose header is sound but which holds a damaged LPDU."""
    recording: str | None = None
    """Which recording holds it, in an archive of several."""


@dataclass
class Heard:
    """What a radio's receiver has found since it was last asked."""

    frames: list[Frame] = field(default_factory=list)
    carrier: list[bool] = field(default_factory=list)
    """Each change, in order: True where a signal came, False where it went."""


@dataclass(frozen=True)
class Arrival:
    """A burst as it reaches one receiver."""

    burst: Burst
    start_s: float
    """The start of its first symbol period."""
    gain_db: float = 0.0
    carrier_offset_hz: float = 0.0
    clock_offset_ppm: float = 0.0
    """Positive when the transmitter's clock is fast."""
    fading_seed: int = 0
    """Arrivals with the same seed cross the same fading path."""
