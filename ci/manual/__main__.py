"""Writes the generated pages into docs/reference, and draws the README's picture."""

from ci.manual import answer
from ci.manual.pages import FOLDER, PAGES

for name, page in PAGES.items():
    (FOLDER / name).write_text(page(), encoding="utf-8")
answer.draw()
