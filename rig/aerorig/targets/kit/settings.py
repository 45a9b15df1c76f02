"""The keys of [client] and [server] that only a kit target has. See docs/reference/kit.md."""

from pathlib import Path
from typing import Literal

from pydantic import field_validator

from aerorig.core.settings import Settings
from aerorig.targets.kit.orders import LONGEST_OPTIONS_BYTES

PLACEHOLDERS = ("firmware", "share")


class KitSettings(Settings):
    firmware: Path | None = None
    """The raw image that the target must be running, as `objcopy -O binary` writes it."""
    flash: tuple[str, ...] | None = None
    """A command that loads `{firmware}`. It is run if the target has another image, or doesn't
    answer after `reset`."""
    options: str = ""
    """Up to 63 bytes of text that your port gets with each session's settings."""
    runs_on: Literal["board", "emulated"] | None = None
    """Whether the console leads to a real board or an emulator. Unset, only a serial device
    counts as a board."""

    @field_validator("options")
    @classmethod
    def _fits_the_kit(cls, given: str) -> str:
        if len(given.encode()) > LONGEST_OPTIONS_BYTES or "\0" in given:
            raise ValueError(f"should be at most {LONGEST_OPTIONS_BYTES} bytes of text")
        return given
