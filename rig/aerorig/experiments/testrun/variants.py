"""Turns a test that is tagged for several links or DTLS versions into one test for each."""

import itertools
from collections.abc import Iterator

from robot import running

from aerorig.bench.link_settings import Links
from aerorig.errors import UsageError
from aerorig.experiments.testrun.cases import tagged
from aerorig.settings import unknown

_VERSIONS = ("1.2", "1.3")


def expand(suite: running.TestSuite) -> None:
    """The variants have no `on:` tags, so doing this twice changes nothing."""
    if any(tagged("on", test.tags) for test in suite.tests):
        suite.tests = [variant for test in suite.tests for variant in _variants(test)]
    for child in suite.suites:
        expand(child)


def _variants(test: running.TestCase) -> Iterator[running.TestCase]:
    wanted = [each.lower() for each in tagged("on", test.tags)]
    for each in wanted:
        if each not in (choices := (*Links.model_fields, *_VERSIONS)):
            raise UsageError(f"{test.source}, line {test.lineno}: {unknown('on:', each, choices)}")
    links = [each for each in Links.model_fields if each in wanted]
    versions = [each for each in _VERSIONS if each in wanted]
    for link, dtls in itertools.product(links or [""], versions or [""]):
        yield _variant(test, link, dtls) if wanted else test


def _variant(test: running.TestCase, link: str, dtls: str) -> running.TestCase:
    steps: list[running.Var | running.Keyword] = []
    if link:
        steps += [running.Var("${LINK}", [link], "TEST"), running.Keyword("Use Link", [link])]
    if dtls:
        configure = running.Keyword("Configure DTLS", [f"dtls={dtls}"])
        steps += [running.Var("${DTLS}", [dtls], "TEST"), configure]
    parent, test.parent = test.parent, None  # Or the whole suite would be copied with it.
    variant, test.parent = test.deepcopy(), parent
    variant.body = [*steps, *variant.body]
    label = link.upper() if link.endswith("hf") else link
    variant.name = ", ".join(filter(None, (test.name, label, dtls and f"DTLS {dtls}")))
    variant.tags.remove(["on:*", "id:*", "long:*"])
    suffix = "".join(f"-{each.upper()}" for each in (link, dtls) if each)
    variant.tags.add([f"id:{each}{suffix}" for each in tagged("id", test.tags)])
    variant.tags.add([link, dtls and f"dtls{dtls}"])
    if {link, dtls} & {each.lower() for each in tagged("long", test.tags)}:
        variant.tags.add("long")
    return variant
