"""Lists what changed between two bundles. docs/reference/bundles.md gives the rules."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from aerorig.core.flat import flat
from aerorig.evidence import trace
from aerorig.evidence.changes import Change, setting_changes
from aerorig.evidence.derive import load_results
from aerorig.evidence.measurement_changes import measurement_changes
from aerorig.evidence.results import Activity, CaseResult, Results
from aerorig.evidence.samples import Pair, Settings, gather, logged_settings, paired

_FAILURES = ("failed", "known failure")
_ERRORS = ("bench error", "input error")
_JUDGED = ("passed", *_FAILURES)
_FIGURE = re.compile(r"(?<![\w.-])[-−]?\d[\d,.]*(?:e[-+]?\d+)?")
"""A number that stands alone, unlike that of ML-KEM-768."""


@dataclass(frozen=True)
class Bundle:
    results: Results
    settings: dict[int, Settings]
    """Of each run of a link, by its number."""


def read_bundle(folder: Path) -> Bundle:
    return Bundle(load_results(folder), logged_settings(folder))


def compare(old: Bundle, new: Bundle, tolerance: float) -> list[Change]:
    """`tolerance` is the share by which a time or a size may grow."""
    before, after = old.results, new.results
    stale = trace.stale(before.requirements, after.requirements)
    seeded = not (before.configuration.for_credit or after.configuration.for_credit)
    return [
        *_run_changes(before, after),
        *_verdict_changes(before, after),
        *(Change("requirement", text) for text in stale),
        *setting_changes(_settings(before), _settings(after)),
        *measurement_changes(_pairs(old, new), tolerance, seeded),
    ]


def judged_in_both(old: Results, new: Results) -> list[str]:
    """Name the tests that passed or failed in both runs."""
    earlier = {test.id for test in old.tests if test.verdict in _JUDGED}
    return [test.id for test in new.tests if test.verdict in _JUDGED and test.id in earlier]


def _run_changes(old: Results, new: Results) -> Iterator[Change]:
    if old.verdict != new.verdict:
        worse = old.verdict == "passed" or new.verdict == "unfinished"
        yield Change("verdict", f"the run: {old.verdict} → {new.verdict}", worse)
    elif new.verdict == "unfinished":
        yield Change("verdict", "both runs are unfinished", inconclusive=True)
    if not judged_in_both(old, new):
        yield Change("verdict", "no test was judged in both runs", inconclusive=True)
    earlier = {(fault.source, _without_figures(fault.message)) for fault in old.faults}
    for fault in (each for each in new.faults if each.test is None):
        if (fault.source, _without_figures(fault.message)) not in earlier:
            yield Change("verdict", f"{fault.source}: a new fault: {fault.message}", True)


def _verdict_changes(old: Results, new: Results) -> Iterator[Change]:
    before, after = ({test.id: test for test in each.tests} for each in (old, new))
    for name in before | after:
        was, now = (each[name].verdict if name in each else "absent" for each in (before, after))
        text = f"{name}: {was} → {now}"
        if was in _FAILURES and now in _FAILURES and _cause(before[name]) != _cause(after[name]):
            causes = f"\n    − {before[name].message}\n    + {after[name].message}"
            yield Change("verdict", f"{text}, for another cause{causes}", True)
        elif was == now and now in _ERRORS:
            yield Change("verdict", text, inconclusive=True)
        elif was != now:
            # A test that no longer runs shows nothing any more, whatever the reason.
            worse = was == "passed" or (now in _FAILURES + _ERRORS and was not in _FAILURES)
            yield Change(
                "verdict", text, worse, not worse and was in _JUDGED and now not in _JUDGED
            )
        if name in before and name in after:
            yield from _test_changes(before[name], after[name])


def _cause(test: CaseResult) -> tuple[str, set[tuple[str, str]], set[str]]:
    """Figures vary from run to run, so they are no part of a cause."""
    attempt = _deciding(test)
    checks = {(_without_figures(each.name), each.relation) for each in attempt.failed_checks}
    defects = {each.reference for each in attempt.known_failures}
    return _without_figures(test.message), checks, defects


def _without_figures(text: str) -> str:
    return _FIGURE.sub("#", text)


def _deciding(test: CaseResult) -> Activity:
    return next((each for each in test.attempts if each.verdict == test.verdict), Activity())


def _pairs(old: Bundle, new: Bundle) -> Iterator[Pair]:
    """Where a test was not judged in both, its verdicts have said so."""
    names = ["set-ups and teardowns", *judged_in_both(old.results, new.results)]
    before, after = (
        {test.id: _deciding(test) for test in each.tests} | {names[0]: each.outside_tests}
        for each in (old.results, new.results)
    )
    for name in names:
        yield from paired(
            name, gather(before[name], old.settings), gather(after[name], new.settings)
        )


def _test_changes(old: CaseResult, new: CaseResult) -> Iterator[Change]:
    if old.procedure != new.procedure:
        gone = [f"− {line.strip()}" for line in old.procedure if line not in new.procedure]
        come = [f"+ {line.strip()}" for line in new.procedure if line not in old.procedure]
        lines = "".join(f"\n    {line}" for line in gone + come)
        yield Change("test", f"{old.id}: its procedure changed{lines}", inconclusive=bool(gone))
    limits = {(each.name, each.relation): each.limit for each in _deciding(new).checks}
    for check in _deciding(old).failed_checks if new.verdict == "passed" else ():
        if (now := limits.get((check.name, check.relation), check.limit)) != check.limit:
            text = f"{old.id}: it passes against another limit for {check.name}: {now}"
            yield Change("test", f"{text}, not {check.limit}", inconclusive=True)
    if old.requirements != new.requirements:
        lost = set(old.requirements).difference(new.requirements)
        was, now = (", ".join(each.requirements) or "none" for each in (old, new))
        yield Change("test", f"{old.id}: requirements {was} → {now}", inconclusive=bool(lost))
    was_hidden, hidden = (sum(len(a.failed_checks) for a in each.attempts) for each in (old, new))
    if old.verdict == new.verdict == "passed" and hidden > was_hidden:
        yield Change("test", f"{old.id}: passed, but failed checks {was_hidden} → {hidden}")


def _settings(results: Results) -> dict[str, Any]:
    """Inputs go by their names, since two runs may be made from different folders."""
    configuration = results.configuration
    settings = flat(configuration.model_dump(exclude={"suites", "working_folder", "origins"}))
    settings |= flat(
        {f"origin of {o.of}": o.model_dump(exclude={"of"}) for o in configuration.origins}
    )
    for each in results.inputs:
        name = f"{each.kind} {PurePosixPath(each.path).name}"
        settings[name] = f"{settings.get(name, '')} {each.sha256[:16]}".strip()
    for bench in results.benches:
        settings |= flat(bench)
    return settings
