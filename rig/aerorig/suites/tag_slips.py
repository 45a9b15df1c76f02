"""Refuses a mistyped tag, through which a failing test would drop out of its requirement."""

import re
from collections.abc import Iterable

from robot import running

from aerorig.core.errors import UsageError
from aerorig.suites.statement import tagged

_A_SECOND_TAG = re.compile(r"[\s,;](id|req|pr|on|about|long) ?:", re.IGNORECASE)
_PARTING = re.compile(r"[\s,;:=]+")


def refuse_tag_slips(tests: Iterable[running.TestCase], requirements: Iterable[str]) -> None:
    known = {each.casefold() for each in requirements}
    for test in tests:
        for tag in test.tags:
            if advice := _slip_in(tag, known):
                raise UsageError(f'{test.source}, line {test.lineno}: the tag "{tag}" {advice}')


def _slip_in(tag: str, known: set[str]) -> str | None:
    if any(each.casefold() in known for each in tagged("req", [tag])):
        return None
    if _A_SECOND_TAG.search(tag):
        return "holds several tags; put two or more spaces between them"
    first, *rest = _PARTING.split(tag.casefold())
    if first.startswith("req") and known.intersection(rest):
        return "names a requirement, but wouldn't count for it; give each a tag req:ID of its own"
    return None
