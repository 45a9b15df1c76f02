"""The generated pages, by the names of their files."""

from collections.abc import Callable
from pathlib import Path

from ci.manual import api, commands, keywords, settings

FOLDER = Path(__file__).parents[2] / "docs/reference"
PAGES: dict[str, Callable[[], str]] = {
    "commands.md": commands.page,
    "keywords.md": keywords.page,
    "settings.md": settings.page,
    "api.md": api.page,
}
