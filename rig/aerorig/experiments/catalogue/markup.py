"""Turns the HTML that requirement tools export into the text that their users see."""

import re

from bs4 import BeautifulSoup

_BLOCKS = (
    "blockquote|body|br|caption|dd|div|dl|dt|h1|h2|h3|h4|h5|h6|hr|html|li|ol|p|pre|table|tbody|td"
    "|tfoot|th|thead|tr|ul"
)
_OTHERS = (
    "a|abbr|acronym|address|b|big|cite|code|col|colgroup|del|dfn|em|font|head|i|img|ins|kbd|meta"
    "|o:p|object|param|q|s|samp|small|span|strike|strong|style|sub|sup|title|tt|u|var"
)
_TAG = f"(?:{_BLOCKS}|{_OTHERS})"
_SIGN_OF_HTML = re.compile(rf"</{_TAG}>|<br ?/?>|&(?:lt|gt|amp|quot|nbsp|#\d+);", re.IGNORECASE)
_NOT_A_TAG = re.compile(rf"<(?!/?{_TAG}(?:/?>|\s[^<>]*>)|!)", re.IGNORECASE)
_STRUCK_OUT = "del, s, strike, [style*=line-through]"


def plain_text(cell: str) -> str:
    """Text such as `t < 5 s` or `<TBD>` is not HTML, and stays as it is."""
    if not _SIGN_OF_HTML.search(cell):
        return cell
    page = BeautifulSoup(f"<div>{_NOT_A_TAG.sub('&lt;', cell)}</div>", "html.parser")
    # Without these marks, 10 to the power of 5 would read as 105, and a deleted "not" would stand.
    for selector, before, after in (
        (_BLOCKS.replace("|", ","), "\n", "\n"),
        ("sup", "^", ""),
        ("sub", "_", ""),
        (_STRUCK_OUT, "[struck out: ", "]"),
    ):
        for element in page.select(selector):
            if before.isspace() or element.get_text().strip():
                element.insert_before(before)
                element.insert_after(after)
    for element in page.select("img, object"):
        element.replace_with(" [picture or object] ")
    return page.get_text()
