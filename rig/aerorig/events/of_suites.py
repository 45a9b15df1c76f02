"""The events of suites and their tests."""

from typing import Any, Literal

from pydantic import Field

from aerorig.core.ids import Side
from aerorig.events.base import Event
from aerorig.events.plan import AlgorithmUse, Case, Input, Party, Requirement, RunSettings

Verdict = Literal[
    "passed",
    "failed",
    "known failure",
    "bench error",
    "input error",
    "skipped",
    "not applicable",
    "waived",
    "not run",
]


class Configured(Event):
    event: Literal["configured"] = "configured"
    configuration: RunSettings
    requirements: list[Requirement]


class InputKept(Event):
    event: Literal["input"] = "input"
    input: Input


class BenchDescribed(Event):
    """For a test that uses the targets but no link."""

    event: Literal["bench"] = "bench"
    bench: dict[str, Any]


class AlgorithmUsed(Event):
    event: Literal["algorithm"] = "algorithm"
    algorithm: AlgorithmUse


class PartitionChanged(Event):
    """A crypto partition was loaded, signalled or ended."""

    event: Literal["partition"] = "partition"
    side: Side
    settings: dict[str, Any]
    state: dict[str, Any]


class TestPlanned(Event):
    event: Literal["test-planned"] = "test-planned"
    case: Case


class TestStarted(Event):
    event: Literal["test-started"] = "test-started"
    id: str
    test: str
    unix_time_s: float


FINDS_NOTHING = "free of"
"""The relation of a check whose value, where it fails, is a sentence on what was done wrong."""


class Checked(Event):
    event: Literal["check"] = "check"
    run: int | None = Field(default=None, description="The test's latest handshake, if any.")
    name: str
    value: Any
    unit: str | None
    relation: str
    limit: Any
    margin: float | None = Field(default=None, description="To the limit; negative if past it.")
    passed: bool
    expected: bool = Field(default=False, description="It was to fail, on a seeded fault.")
    judges: list[Party] = Field(default=[], description="Whose behaviour it is a check of.")

    @property
    def complaint(self) -> str:
        if self.relation == FINDS_NOTHING:
            return str(self.value)
        unit = f" {self.unit}" if self.unit else ""
        wanted = f"{self.relation} {self.limit}{unit}"
        return f"{self.name} is {self.value}{unit}, but should be {wanted}"


class KnownFailure(Event):
    """A check of the running test failed, and the cause is a defect that is known."""

    event: Literal["known-failure"] = "known-failure"
    reference: str
    summary: str
    url: str | None

    def __str__(self) -> str:
        return f"{self.reference} ({self.summary}){f' {self.url}' if self.url else ''}"


class TestEnded(Event):
    event: Literal["test-ended"] = "test-ended"
    id: str
    test: str
    robot_id: str
    """The test's id in Robot's output.xml."""
    verdict: Verdict
    message: str
    problem_reports: list[str]
    elapsed_s: float = 0.0
    set_aside: list[str] = Field(default=[])
    """The pass criteria in branches that gave way to another, or are another variant's."""


class Faulted(Event):
    """Something that went wrong outside a test's own steps."""

    event: Literal["fault"] = "fault"
    source: str
    message: str
    verdict: Verdict
    test: str | None = Field(description="The test that was running, whose verdict it enters.")
    overturns: list[str] = Field(default=[], description="Tests that had passed until then.")
