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
_NEED_NO_END = {"br", "col", "dd", "dt", "hr", "img", "li", "meta", "p", "param", "td", "th", "tr"}
_SYMBOL_FONT = str.maketrans("bdeflmpqtwDSW", "βδεφλμπθτωΔΣΩ")
_TAG = f"(?:{_BLOCKS}|{_OTHERS})"
_SIGN_OF_HTML = re.compile(rf"</{_TAG}>|<br ?/?>|&(?:lt|gt|amp|quot|nbsp|#\d+);", re.IGNORECASE)
_BRACKET = re.compile(rf"<(?:(?P<end>/)?(?P<tag>{_TAG})(?:/?>|\s[^<>]*>)|(?P<note>!--))?", re.I)


def plain_text(cell: str) -> str:
    """Text such as `t < 5 s` or `<TBD>` is not HTML, and stays as it is."""
    if not _SIGN_OF_HTML.search(cell):
        return cell
    page = BeautifulSoup(f"<div>{_BRACKET.sub(_tag_or_text, cell)}</div>", "html.parser")
    for element in page.find_all(
        lambda each: "symbol" in _style(each).partition("font-family:")[2]
    ):
        for text in element.find_all(string=True):
            text.replace_with(text.translate(_SYMBOL_FONT))
    for element in page.find_all(True):
        if element.name in ("img", "object"):
            element.replace_with(" [picture or object] ")
        for before, after in _marks(element):
            element.insert(0, before)
            element.append(after)
    return page.get_text()


def _tag_or_text(found: re.Match[str]) -> str:
    """A placeholder such as `<address>` is never closed, and so is no tag."""
    tag = (found["tag"] or "").lower()
    closed = f"</{tag}" in found.string[found.end() :].lower() or found[0].endswith("/>")
    is_tag = found["note"] or (tag and (found["end"] or closed or tag in _NEED_NO_END))
    return found[0] if is_tag else f"&lt;{found[0][1:]}"


def _style(element: Tag) -> str:
    face = f"font-family:{element.get('face')}" if element.get("face") else ""
    return f"{element.get('style', '')};{face}".lower().replace(" ", "")


def _marks(element: Tag) -> Iterator[tuple[str, str]]:
    """Without these, 10 to the power of 5 would read as 105, and a deleted "not" would stand."""
    style, text = _style(element), element.get_text().strip()
    if text and (element.name in ("del", "s", "strike") or "line-through" in style):
        yield "[struck out: ", "]"
    if text and "display:none" in style:
        yield "[hidden: ", "]"
    for name, sign in _SCRIPTS.items():
        if text and (element.name == name or f"vertical-align:{name}" in style):
            yield (sign, "") if re.fullmatch(r"[-−+]?[\w.]+", text) else (f"{sign}(", ")")
    if element.name in ("td", "th") and not text:
        yield "[empty]", ""
    if element.name in _BLOCKS.split("|"):
        yield "\n", "\n"
