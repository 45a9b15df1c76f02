"""Turns a test that is tagged for several links or DTLS versions into one test for each."""

import itertools
from collections.abc import Iterator

from robot import running

from aerorig.core.errors import UsageError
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
        if each not in (choices := (*LINKS, *VERSIONS)):
            raise UsageError(f"{test.source}, line {test.lineno}: {unknown('on:', each, choices)}")
    links = [each for each in LINKS if each in wanted]
    versions = [each for each in VERSIONS if each in wanted]
    for link, dtls in itertools.product(links or [""], versions or [""]):
        yield _variant(test, link, dtls) if wanted else test


def _variant(test: running.TestCase, link: str, dtls: str) -> running.TestCase:
    """Its `variant:` tags hold its link and version for the whole test, set-up included."""
    parent, test.parent = test.parent, None  # Or the whole suite would be copied with it.
    variant, test.parent = test.deepcopy(), parent
    label = link.upper() if link.endswith("hf") else link
    variant.name = ", ".join(filter(None, (test.name, label, dtls and f"DTLS {dtls}")))
    variant.tags.remove(["on:*", "id:*", "long:*"])
    suffix = "".join(f"-{each.upper()}" for each in (link, dtls) if each)
    variant.tags.add([f"id:{each}{suffix}" for each in tagged("id", test.tags)])
    variant.tags.add([link, dtls and f"dtls{dtls}", f"variant-of:{case_id(test)}"])
    variant.tags.add([f"variant:{each}" for each in (link, dtls) if each])
    if {link, dtls} & {each.lower() for each in tagged("long", test.tags)}:
        variant.tags.add("long")
    return variant
