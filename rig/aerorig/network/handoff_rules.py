"""When an aircraft changes to another ground station."""

from pydantic import Field

from aerorig.core.settings import Settings


class HandoffRules(Settings):
    """On VHF. Levels are SNRs, so 15 dB is the receivers' sensitivity."""

    poor_db: float = Field(30.0, ge=0, le=100)
    """The SNR below which an aircraft looks for a better station. The default is assumed."""
    better_db: float = Field(4.0, gt=0, le=100)
    """How much better that station must be. The default is assumed."""
    usable_db: float = Field(18.0, ge=0, le=100)
    """The SNR below which an aircraft moves to its next link, if it has one. It comes back at
    `better_db` more. The default is assumed."""
    tg2_s: float = Field(240.0, ge=120, le=3600)
    """TG2: a station that hasn't been heard for this long is gone. The default is unconfirmed."""
    tg5_s: float = Field(20.0, ge=0, le=255)
    """TG5: how long the old link is kept, for what is still on it. The default is unconfirmed."""
