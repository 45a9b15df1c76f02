"""The keys of [client] and [server] that only a kit target has. See docs/reference/kit.md."""

from pathlib import Path
from typing import Literal

from pydantic import field_validator

from aerorig.core.settings import Settings
from aerorig.targets.kit.orders import LONGEST_OPTIONS_BYTES

PLACEHOLDERS = ("firmware", "share")


class KitSettings(Settings):
    firmware: Path | None = None
    flash: tuple[str, ...] | None = None
    options: str = ""
    runs_on: Literal["board", "emulated"] | None = None

    @field_validator("options")
    @classmethod
    def _fits_the_kit(cls, given: str) -> str:
        if len(given.encode()) > LONGEST_OPTIONS_BYTES or "\0" in given:
            raise ValueError(f"should be at most {LONGEST_OPTIONS_BYTES} bytes of text")
        return given
