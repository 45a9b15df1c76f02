"""A run's junit.xml, for a CI server. It shows a failure or an error unless the run passed."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

from aerorig.evidence.results import Results

JUNIT_NAME = "junit.xml"

_MARKS = {
    "passed": None,
    "bench error": "error",
    "input error": "error",
    "unfinished": "error",
    "skipped": "skipped",
    "not applicable": "skipped",
    "waived": "skipped",
    "not run": "skipped",
}
"""Any other verdict is a failure."""
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def write_junit(results: Results, path: Path) -> None:
    cases = list(_cases(results))
    if results.verdict != "passed" and not any(map(_is_red, cases)):
        causes = (f"{fault.source}: {fault.message}" for fault in results.run_faults)
        message = " ".join([f"{results.verdict.capitalize()}: {results.tally}.", *causes])
        cases.append(_case("Aerorig", "The Run As A Whole", results.verdict, message))
    marks = Counter(mark.tag for case in cases for mark in case)
    outermost = dict.fromkeys([*test.parents, test.suite][0] for test in results.tests)
    suite = Element(
        "testsuite",
        name=_text(" & ".join(outermost)),
        tests=str(len(cases)),
        errors=str(marks["error"]),
        failures=str(marks["failure"]),
        skipped=str(marks["skipped"]),
        time=f"{sum(a.elapsed_s for test in results.tests for a in test.attempts):.3f}",
        timestamp=results.started.strftime("%Y-%m-%dT%H:%M:%S"),
    )
    suite.extend(cases)
    indent(suite)
    ElementTree(suite).write(path, encoding="UTF-8", xml_declaration=True)


def _cases(results: Results) -> Iterator[Element]:
    for test in results.tests:
        if test.selected:
            suite, elapsed_s = [*test.parents, test.suite], sum(a.elapsed_s for a in test.attempts)
            yield _case(".".join(suite), test.name, test.verdict, test.message, elapsed_s)


def _case(suite: str, name: str, verdict: str, message: str, elapsed_s: float = 0.0) -> Element:
    case = Element("testcase", classname=_text(suite), name=_text(name), time=f"{elapsed_s:.3f}")
    if mark := _MARKS.get(verdict, "failure"):
        SubElement(case, mark, type=verdict, message=_text(message))
    return case


def _is_red(case: Element) -> bool:
    return any(mark.tag != "skipped" for mark in case)


def _text(text: str) -> str:
    return _NOT_IN_XML.sub("\ufffd", text)
