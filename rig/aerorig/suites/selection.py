"""Finds the suites to run, and the tests in them."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from robot import running
from robot.errors import DataError
from robot.parsing import SuiteDirectory, SuiteStructure, SuiteStructureBuilder

from aerorig.core import shipped
from aerorig.core.errors import UsageError
from aerorig.core.user_files import read_text
from aerorig.events.plan import Case
from aerorig.suites.cases import case_id, describe
from aerorig.suites.statement import tagged
from aerorig.suites.variants import expand


@dataclass(frozen=True)
class Selection:
    paths: list[Path]
    include: Sequence[str]
    exclude: Sequence[str]
    suite: running.TestSuite
    """Parsed once, so that what is described is what runs."""
    cases: list[Case]

    @property
    def files(self) -> list[Path]:
        return _files(self.suite)

    def only(self, ids: Collection[str]) -> running.TestSuite:
        suite = self.suite.deepcopy()
        for parent in {test.parent for test in suite.all_tests}:
            parent.tests = [test for test in parent.tests if case_id(test) in ids]
        suite.remove_empty_suites()
        return suite


def select(names: Sequence[str], include: Sequence[str], exclude: Sequence[str]) -> Selection:
    """Find the suites, and make sure that they hold a test to run."""
    paths = [path for name in names for path in _find(name, names)]
    try:
        _check_files(SuiteStructureBuilder().build(*paths))
        suite = running.TestSuiteBuilder().build(*paths)
    except DataError as error:
        raise UsageError(str(error)) from None
    expand(suite)
    tests = list(suite.all_tests)
    _check_ids(tests)
    filtered = suite.deepcopy()
    filtered.filter(included_tags=include or None, excluded_tags=[*exclude, "robot:exclude"])
    chosen = set(map(case_id, filtered.all_tests))
    if not chosen:
        tags = sorted({tag for test in tests for tag in test.tags if ":" not in tag})
        raise UsageError(f"those tags leave no test to run; the tags are: {', '.join(tags)}")
    cases = [describe(test, selected=case_id(test) in chosen) for test in tests]
    return Selection(paths, include, exclude, suite, cases)


def _find(name: str, others: Sequence[str]) -> list[Path]:
    """A shipped suite's name also stands for its further parts, which are NAME-PART.robot."""
    path = shipped.find("suite", name, shipped.SUITES, ".robot").resolve()
    is_shipped = path.parent == shipped.SUITES and path.stem == name.lower()
    parts = sorted(shipped.SUITES.glob(f"{path.stem}-*.robot")) if is_shipped else []
    return [path, *(part for part in parts if part.stem not in others)]


def _check_files(structure: SuiteStructure) -> None:
    """Robot sets no limit on size, and names no line for a file in another encoding."""
    is_folder = isinstance(structure, SuiteDirectory)
    if file := structure.init_file if is_folder else structure.source:
        if not file.suffix:
            raise UsageError(f"{file} is no suite: a suite's name ends in .robot")
        read_text(file)
    for child in structure.children if is_folder else ():
        _check_files(child)


def _check_ids(tests: list[running.TestCase]) -> None:
    counts = Counter(case_id(test).casefold() for test in tests)
    for test in tests:
        if len(tagged("id", test.tags)) > 1:
            raise UsageError(f"{test.source}, line {test.lineno}: a test has one id: tag, not more")
        if counts[own := case_id(test).casefold()] > 1:
            places = (f"{t.source}, line {t.lineno}" for t in tests if case_id(t).casefold() == own)
            raise UsageError(
                f"several tests have the id {case_id(test)} ({'; '.join(places)}); "
                "give each an id: tag of its own"
            )


def _files(suite: running.TestSuite) -> list[Path]:
    own = []
    if suite.source:
        own = (
            [suite.source] if suite.source.is_file() else list(suite.source.glob("__init__.robot"))
        )
    return own + [file for child in suite.suites for file in _files(child)]
