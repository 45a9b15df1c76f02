"""Every link leads to a file and a heading that exist, on GitHub as in the built manual."""

import re
import subprocess
from collections import Counter
from functools import cache
from itertools import pairwise
from urllib.parse import unquote, urlsplit

import pytest

from tests.manual.pages import MANUAL, ROOT, inline, name, tokens

OTHER_PAGES = [
    *ROOT.glob("*.md"),
    *ROOT.glob("fixtures/*/README.md"),
    *ROOT.glob("target-agents/*/README.md"),
    *ROOT.glob("tests/*/README.md"),
]


@cache
def anchors(page):
    """By GitHub's rule, which numbers a heading that is repeated."""
    found, seen = set(), Counter()
    for opening, heading in pairwise(tokens(page)):
        if opening.type == "heading_open":
            text = "".join(each.content for each in heading.children)
            slug = re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-")
            found.add(f"{slug}-{seen[slug]}" if seen[slug] else slug)
            seen[slug] += 1
    return found


def leads_somewhere(file, anchor):
    return file.exists() and (not anchor or anchor in anchors(file.resolve()))


def broken_links(page):
    links = (each.attrs.get("href") or each.attrs.get("src") for each in inline(page))
    return [
        parts.geturl()
        for parts in map(urlsplit, map(unquote, filter(None, links)))
        if not parts.scheme
        and not leads_somewhere(page.parent / (parts.path or page.name), parts.fragment)
    ]


@pytest.mark.parametrize("page", [*MANUAL, *OTHER_PAGES], ids=name)
def test_a_pages_links_lead_somewhere(page):
    assert broken_links(page) == []


def test_broken_links_are_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# The `mtu`, again\n\n[a](#the-mtu-again) [b](#mtu) [c](no.md) ![d](no.png)\n")
    assert broken_links(page) == ["#mtu", "no.md", "no.png"]


def test_the_pages_that_code_names_exist():
    pattern = r"(^|[^/[:alnum:]])docs/[[:alnum:]_/-]+\.md(#[[:alnum:]_-]+)?"
    command = ["git", "grep", "-I", "--only-matching", "--extended-regexp", pattern]
    lines = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout
    named = re.findall(r"^([^:]+):.?(docs/.+\.md)#?(.*)", lines, re.MULTILINE)
    assert named
    assert [each for each in named if not leads_somewhere(ROOT / each[1], each[2])] == []
