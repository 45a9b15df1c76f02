"""Lists what changed between two runs, and says which changes are regressions."""

from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

from aerorig.evidence import trace
from aerorig.evidence.flat import flat
from aerorig.evidence.measurement_changes import Change, measurement_changes
from aerorig.evidence.results import CaseResult, Results

_WORSE_THAN_NOTHING = ("failed", "known failure", "bench error", "input error")


def compare(old: Results, new: Results, tolerance: float) -> list[Change]:
    """`tolerance` is the share by which a time or a size may grow."""
    return [
        *_verdict_changes(old, new),
        *(Change("requirement", text) for text in trace.stale(old.requirements, new.requirements)),
        *_configuration_changes(old, new),
        *measurement_changes(old, new, tolerance),
    ]


def _verdict_changes(old: Results, new: Results) -> Iterator[Change]:
    if old.verdict != new.verdict:
        worse = old.verdict == "passed" or new.verdict == "unfinished"
        yield Change("verdict", f"the run: {old.verdict} → {new.verdict}", worse)
    before, after = ({test.id: test for test in each.tests} for each in (old, new))
    for name in before | after:
        was, now = (each[name].verdict if name in each else "absent" for each in (before, after))
        if was != now:
            # A test that no longer runs shows nothing any more, so that is a regression too.
            worse = was == "passed" or (now in _WORSE_THAN_NOTHING and was != "failed")
            yield Change("verdict", f"{name}: {was} → {now}", worse)
        if name in before and name in after:
            yield from _test_changes(before[name], after[name])


def _test_changes(old: CaseResult, new: CaseResult) -> Iterator[Change]:
    if old.procedure != new.procedure:
        gone = [f"− {line.strip()}" for line in old.procedure if line not in new.procedure]
        come = [f"+ {line.strip()}" for line in new.procedure if line not in old.procedure]
        lines = "".join(f"\n    {line}" for line in gone + come)
        yield Change("test", f"{old.id}: its procedure changed{lines}")
    if old.requirements != new.requirements:
        was, now = (", ".join(each.requirements) or "none" for each in (old, new))
        yield Change("test", f"{old.id}: requirements {was} → {now}")
    was_hidden, hidden = (sum(len(a.failed_checks) for a in each.attempts) for each in (old, new))
    if old.verdict == new.verdict == "passed" and hidden > was_hidden:
        yield Change("test", f"{old.id}: passed, but failed checks {was_hidden} → {hidden}")


def _configuration_changes(old: Results, new: Results) -> Iterator[Change]:
    before, after = _settings(old), _settings(new)
    for name in before | after:
        was, now = before.get(name, "none"), after.get(name, "none")
        if was != now:
            yield Change("configuration", f"{name}: {was} → {now}")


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
