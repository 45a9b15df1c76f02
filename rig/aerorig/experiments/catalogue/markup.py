"""Turns the HTML that requirement tools export into the text that their users see."""

import re
from collections.abc import Iterator

from bs4 import BeautifulSoup, Tag

_BLOCKS = (
    "blockquote|body|br|caption|dd|div|dl|dt|h1|h2|h3|h4|h5|h6|hr|html|li|ol|p|pre|table|tbody|td"
    "|tfoot|th|thead|tr|ul"
)
_OTHERS = (
    "a|abbr|acronym|address|b|big|cite|code|col|colgroup|del|dfn|em|font|head|i|img|ins|kbd|meta"
    "|o:p|object|param|q|s|samp|small|span|strike|strong|style|sub|sup|title|tt|u|var"
)
_SCRIPTS = {"sup": "^", "sub": "_"}
_TAG = f"(?:{_BLOCKS}|{_OTHERS})"
_SIGN_OF_HTML = re.compile(rf"</{_TAG}>|<br ?/?>|&(?:lt|gt|amp|quot|nbsp|#\d+);", re.IGNORECASE)
_NOT_A_TAG = re.compile(rf"<(?!/?{_TAG}(?:/?>|\s[^<>]*>)|!--)", re.IGNORECASE)


def plain_text(cell: str) -> str:
    """Text such as `t < 5 s` or `<TBD>` is not HTML, and stays as it is."""
    if not _SIGN_OF_HTML.search(cell):
        return cell
    page = BeautifulSoup(f"<div>{_NOT_A_TAG.sub('&lt;', cell)}</div>", "html.parser")
    for element in page.find_all(True):
        if element.name in ("img", "object"):
            element.replace_with(" [picture or object] ")
        for before, after in _marks(element):
            element.insert(0, before)
            element.append(after)
    return page.get_text()


def _marks(element: Tag) -> Iterator[tuple[str, str]]:
    """Without these, 10 to the power of 5 would read as 105, and a deleted "not" would stand."""
    struck = element.name in ("del", "s", "strike") or "line-through" in str(element.get("style"))
    if (struck or element.name in _SCRIPTS) and element.get_text().strip():
        yield ("[struck out: ", "]") if struck else (_SCRIPTS[element.name], "")
    if element.name in _BLOCKS.split("|"):
        yield "\n", "\n"
