"""The manual's pages, as a Markdown parser reads them."""

from functools import cache
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
README, TUTORIAL = ROOT / "README.md", ROOT / "docs/tutorial.md"
MANUAL = sorted((ROOT / "docs").rglob("*.md"))


@cache
def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text())


def inline(page):
    """Give the links, images, code and text within the page's paragraphs, headings and cells."""
    return [child for token in tokens(page) for child in token.children or ()]


def name(page):
    return str(page.relative_to(ROOT))
