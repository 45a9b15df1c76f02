"""Turns a test that is tagged for several links, DTLS versions or roles into one test for each."""

import itertools
from collections.abc import Iterator

from robot import running

from aerorig.core.errors import UsageError
from aerorig.core.ids import SIDES
from aerorig.core.settings import unknown
from aerorig.suites.cases import case_id
from aerorig.suites.statement import LINKS, VERSIONS, tagged


def expand(suite: running.TestSuite) -> None:
    """The variants have no `on:` tags, so doing this twice changes nothing."""
    if any(tagged("on", test.tags) for test in suite.tests):
        suite.tests = [variant for test in suite.tests for variant in _variants(test)]
    for child in suite.suites:
        expand(child)


def _variants(test: running.TestCase) -> Iterator[running.TestCase]:
    wanted = [each.lower() for each in tagged("on", test.tags)]
    for each in wanted:
        if each not in (choices := (*LINKS, *VERSIONS, *SIDES)):
            raise UsageError(f"{test.source}, line {test.lineno}: {unknown('on:', each, choices)}")
    kinds = ([each for each in kind if each in wanted] or [""] for kind in (LINKS, VERSIONS, SIDES))
    for link, dtls, side in itertools.product(*kinds):
        yield _variant(test, link, dtls, side) if wanted else test


def _variant(test: running.TestCase, link: str, dtls: str, side: str) -> running.TestCase:
    """Its `variant:` tags hold its link and version for the whole test, set-up included."""
    parent, test.parent = test.parent, None  # Or the whole suite would be copied with it.
    variant, test.parent = test.deepcopy(), parent
    label = link.upper() if link.endswith("hf") else link
    variant.name = ", ".join(filter(None, (test.name, label, dtls and f"DTLS {dtls}", side)))
    variant.tags.remove(["on:*", "id:*", "long:*"])
    suffix = "".join(f"-{each.upper()}" for each in (link, dtls, side) if each)
    variant.tags.add([f"id:{each}{suffix}" for each in tagged("id", test.tags)])
    variant.tags.add([link, dtls and f"dtls{dtls}", f"variant-of:{case_id(test)}"])
    variant.tags.add([f"variant:{each}" for each in (link, dtls, side) if each])
    variant.tags.add([side and f"about:{side}"])
    if {link, dtls} & {each.lower() for each in tagged("long", test.tags)}:
        variant.tags.add("long")
    return variant
