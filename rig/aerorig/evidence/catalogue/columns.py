"""Which column of a table holds what."""

from collections.abc import Sequence

from aerorig.core.errors import UsageError
from aerorig.evidence.catalogue.entry import tidy

_USUAL_HEADINGS = {
    "id": (
        *("id", "requirement id", "req id", "identifier", "key", "object identifier", "object id"),
        *("document key", "ie puid", "reqif.foreignid", "absolute number"),
    ),
    "text": (
        *("text", "requirement text", "requirement", "object text", "statement", "primary text"),
        *("reqif.text", "description"),
    ),
    "source": ("source",),
    "shipped_tests": ("shipped tests",),
    "heading": ("object heading", "heading", "reqif.chaptername"),
    "type": ("item type", "artifact type", "work item type", "object type", "type", "spec-type"),
}
"""For each field, the headings that can name its column, best first."""


def as_heading(cell: str) -> str:
    return tidy(cell.replace("_", " ").replace('"', "")).lower()


class Columns:
    def __init__(self, choices: Sequence[str]) -> None:
        """Each choice is FIELD=HEADING, or sheet=NAME."""
        self.named: dict[str, list[str]] = {}
        for choice in choices:
            field, _, heading = choice.partition("=")
            field = as_heading(field).replace(" ", "_").replace("-", "_")
            if field not in (*_USUAL_HEADINGS, "sheet") or not as_heading(heading):
                raise UsageError(
                    f"--column {choice!r} should be FIELD=HEADING, with one of the fields "
                    f"{', '.join(_USUAL_HEADINGS)}; or sheet=NAME"
                )
            self.named.setdefault(field, []).append(as_heading(heading))
        self.sheets = self.named.pop("sheet", [])

    def find(self, header: Sequence[str]) -> dict[str, list[int]]:
        """Give each field's columns: all that the user named, or else the best of the usual."""
        headings = [as_heading(cell) for cell in header]
        found = {}
        for field, usual in _USUAL_HEADINGS.items():
            wanted = self.named.get(field) or [name for name in usual if name in headings][:1]
            found[field] = [headings.index(name) for name in wanted if name in headings]
        return found

    def is_header(self, row: Sequence[str]) -> bool:
        return not self.lacking(row)

    def lacking(self, row: Sequence[str]) -> list[str]:
        """Name what keeps this row from being the header."""
        found, headings = self.find(row), set(map(as_heading, row))
        named = (name for names in self.named.values() for name in names)
        return [f"headed {name!r}" for name in named if name not in headings] + [
            f"for the {field}"
            for field in ("id", "text")
            if not found[field] and field not in self.named
        ]
