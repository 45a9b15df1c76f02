"""Writes Markdown that GitHub and MkDocs show alike."""

import re
from collections.abc import Iterable, Sequence

_NOTICE = (
    "<!-- `make manual` generates this page from the code. Change the code, not this file. -->"
)
_CODE = re.compile(r"(`[^`]*`)")
_PAGE = re.compile(r"\bdocs/([\w/-]+\.md)(#[\w-]+)?")


class UndescribedError(Exception):
    """Something that users can name has no description in the code."""


def described(text: str | None, what: str) -> str:
    if not text:
        raise UndescribedError(f"{what} needs a description, which the manual shows")
    return text


def document(title: str, blocks: Iterable[str]) -> str:
    return "\n\n".join([f"# {title}", _NOTICE, *filter(None, blocks)]) + "\n"


def prose(text: str) -> str:
    """Keep the code's words from being read as markup, and link the pages that they name."""
    parts = _CODE.split(text)
    parts[::2] = (
        _PAGE.sub(r"[\1](../\1\2)", each.replace("<", "&lt;").replace("*", r"\*"))
        for each in parts[::2]
    )
    return "".join(parts)


def table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """A column that is empty throughout is left out."""
    kept = [place for place in range(len(headings)) if any(row[place] for row in rows)]
    lines = (headings, ["---"] * len(headings), *rows)
    return "\n".join(
        "| " + " | ".join(" ".join(line[place].split()) for place in kept) + " |"
        for line in (lines if rows else ())
    )


def fenced(language: str, text: str) -> str:
    return f"```{language}\n{text}\n```"


def either(choices: Iterable[str]) -> str:
    *others, last = choices
    return f"{', '.join(others)} or {last}" if others else last


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 10_000 else f"{value:.12g}"


def anchor(heading: str) -> str:
    return "#" + re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def link(heading: str) -> str:
    """Link to a heading of the same page."""
    return f"[{heading}]({anchor(heading)})"
