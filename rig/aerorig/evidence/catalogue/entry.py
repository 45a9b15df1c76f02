"""One requirement, as a file states it."""

import unicodedata
from collections.abc import Callable, Iterator

from aerorig.core.settings import Settings


class Entry(Settings):
    id: str
    """The name that tests give in their `req:` tags."""
    text: str
    """The requirement itself."""
    source: str = ""
    """Where it comes from."""
    shipped_tests: list[str] = []  # noqa: RUF012 - Pydantic copies defaults
    """The ids of the shipped tests that verify it."""


Entries = Iterator[tuple[Callable[[], str], Entry]]
"""Each with what names its place in the file, which can be slow to find."""


def tidy(text: str) -> str:
    """Even out the spacing. Fixed-width exports pad with NUL, and web pages hide marks in text."""
    visible = text.translate({0: " ", 0x200B: None, 0xFEFF: None})
    return " ".join(unicodedata.normalize("NFC", visible).split())
