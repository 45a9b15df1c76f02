"""Which tests may run side by side, and how many at once."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from robot import running

from aerorig.bench.bench import Bench
from aerorig.bench.file import BenchFile
from aerorig.core.errors import UsageError
from aerorig.core.ids import SIDES
from aerorig.suites.cases import case_id
from aerorig.suites.inputs import is_shipped

TAG = "independent"
CORES = len(os.sched_getaffinity(0))

_MOST_WAITING = 96
_WORKER_BYTES = 150 << 20
"""With its modems, its agents and a user's program."""
_TESTS_TO_EARN_A_CORE = 8
_KEEPS_RUNS = "aerorig.keywords.SeededRuns"
"""Its runs serve several tests, so to part those would repeat them."""


@dataclass(frozen=True)
class Share:
    """What one worker is given at a time: a test, or a suite whose tests must stay together."""

    tests: tuple[running.TestCase, ...]

    @property
    def ids(self) -> list[str]:
        return list(map(case_id, self.tests))

    @property
    def is_slow(self) -> bool:
        return any(test.tags.match(["hf", "long"]) for test in self.tests)

    def as_suite(self) -> running.TestSuite:
        """Give the suites around it with no other test, at less cost than a copy of them all."""
        root = self.tests[0].parent
        while root.parent:
            root = root.parent
        return _pruned(root, set(map(id, self.tests)))


def share_out(suite: running.TestSuite) -> Iterator[Share]:
    """Stop at the first suite with a test that isn't independent, since the rest may need it."""
    if not all(map(_is_independent, suite.all_tests)):
        for child in () if suite.tests or suite.has_setup or suite.has_teardown else suite.suites:
            yield from share_out(child)
            if not all(map(_is_independent, child.all_tests)):
                return
    elif suite.has_teardown or any(each.name == _KEEPS_RUNS for each in suite.resource.imports):
        yield Share(tuple(suite.all_tests))  # A teardown that fails overturns every one of them.
    else:
        yield from (Share((test,)) for test in suite.tests)
        for child in suite.suites:
            yield from share_out(child)


def choose_jobs(bench: Bench, suite: running.TestSuite, asked: int | None) -> tuple[int, list[str]]:
    """Give the most tests to run at once, and what the user should be told of that."""
    file, shares = bench.file, list(share_out(suite))
    asked, reason = asked or file.jobs, _hindrance(file)
    if asked and asked > 1 and reason:
        raise UsageError(f"tests can't run {asked} at a time, since {reason}")
    jobs = 1 if reason else max(1, min(asked or _most_at_once(file, len(shares)), len(shares)))
    notices, total = [], suite.test_count
    if wall_because := bench.clocks.wall_because:
        notices.append(f"tests run on the wall clock, since {wall_because}")
    rest = total - sum(len(share.tests) for share in shares)
    if reason and wall_because and total > 1:
        notices.append(f"tests run one at a time, since {reason}")
    elif rest > 1 and asked != 1 and (wall_because or asked):
        notices.append(
            f"{rest} tests run one at a time: they are in or after a suite of your own "
            f"that lacks the tag `{TAG}`"
        )
    return jobs, notices


def _hindrance(file: BenchFile) -> str | None:
    """Say why two tests can't use the bench at once."""
    if file.radio.by_link:
        return "the bench has radios"
    for side in SIDES:
        target = file.target(side)
        is_a_program = target.is_kit and target.command and not (target.reset or target.flash)
        if target.kind != "local" and (target.runs_on == "board" or not is_a_program):
            return f"the {side} is on a board"
        if target.address:
            return f"the {side} has a fixed `address`"
        if target.keylog:
            return f"the {side} has a fixed `keylog`"
    return None


def _most_at_once(file: BenchFile, shares: int) -> int:
    """Tests that compute need a core each. Those that wait need only memory."""
    if not file.real_time:
        return min(CORES, shares // _TESTS_TO_EARN_A_CORE)
    facts = dict(line.split()[:2] for line in Path("/proc/meminfo").read_text().splitlines())
    room = 1024 * int(facts["MemAvailable:"]) // 2 // _WORKER_BYTES
    return min(_MOST_WAITING, room)


def _is_independent(test: running.TestCase) -> bool:
    return TAG in test.tags or (test.source is not None and is_shipped(test.source))


def _pruned(suite: running.TestSuite, wanted: set[int]) -> running.TestSuite:
    def copied(test: running.TestCase) -> running.TestCase:
        parent, test.parent = test.parent, None  # Or the whole suite would be copied with it.
        copy, test.parent = test.deepcopy(), parent
        return copy

    children = (_pruned(child, wanted) for child in suite.suites)
    return suite.copy(
        name=suite.name,
        tests=[copied(test) for test in suite.tests if id(test) in wanted],
        suites=[child for child in children if child.has_tests],
    )
