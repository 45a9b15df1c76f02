"""Writes the generated pages into docs/reference."""

from ci.manual.pages import FOLDER, PAGES

for name, page in PAGES.items():
    (FOLDER / name).write_text(page(), encoding="utf-8")
