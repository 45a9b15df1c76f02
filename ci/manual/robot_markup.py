"""Turns Robot Framework's documentation syntax into Markdown."""

import re

from ci.manual.writing import fenced, link, prose, table

_MARKED = re.compile(r"(``.+?``|`[^`]+`|(?<!\w)\*\w[^*]*\*)", re.DOTALL)


def to_markdown(text: str) -> str:
    return "\n\n".join(map(_block, text.split("\n\n")))


def _block(text: str) -> str:
    if heading := re.fullmatch(r"= (.+) =", text):
        return f"### {heading[1]}"
    if not text.startswith("|"):
        return _inline(text)
    rows = [[cell.strip() for cell in line.strip("|").split(" | ")] for line in text.splitlines()]
    if rows[0][0].startswith("= "):
        headings = [cell.strip("= ") for cell in rows[0]]
        return table(headings, [list(map(_inline, row)) for row in rows[1:]])
    # A table without headings is an example, with a keyword and its arguments in each row.
    steps = ("    ".join(row).replace("`", "").rstrip() for row in rows)
    return fenced("text", "\n".join(steps))


def _inline(text: str) -> str:
    """Robot has code in double backticks, links in single ones, and bold in single stars."""
    parts = _MARKED.split(text)
    parts[::2] = map(prose, parts[::2])
    parts[1::2] = (_marked(" ".join(each.split())) for each in parts[1::2])
    return "".join(parts)


def _marked(text: str) -> str:
    if text.startswith("*"):
        return f"*{text}*"
    return text[1:-1] if text.startswith("``") else link(text[1:-1])
