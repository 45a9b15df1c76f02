"""The model of results.json, from which its JSON Schema is generated."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from functools import cache
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from aerorig.events import BurstRecorded, Checked, Faulted, KnownFailure, Verdict
from aerorig.events.plan import AlgorithmUse, Case, Input, Party, Requirement, RunSettings

RESULTS_NAME = "results.json"
SCHEMA_NAME = "results.schema.json"

RunVerdict = Literal[
    "passed",
    "failed",
    "known failure",
    "bench error",
    "input error",
    "incomplete",
    "nothing passed",
    "unfinished",
]
Coverage = Literal["passed", "failed", "known failure", "incomplete", "not applicable", "no test"]


class LinkRun(BaseModel):
    """One run of a link: its set-up, a handshake and the messages that followed, or sealed ones."""

    run: int = Field(description="Its number in the event log and in the capture's comments.")
    origin_s: float = Field(description="Where its clock starts, in seconds after `started`.")
    seed: int
    link: str
    mode: str
    clock: str
    clock_reason: str | None = None
    result: dict[str, Any] | None = Field(
        default=None, description="The fields of `aerorig handshake --json`; null if cut short."
    )
    sealed: list[dict[str, Any]] = Field(
        default=[],
        description="In a run with no handshake, the fields of `aerorig partition send --json`.",
    )
    trial: dict[str, Any] | None = Field(
        default=None, description="In a run with the scripted peer, what the stack did."
    )
    air_s: float = 0.0
    duration_s: float = 0.0
    air_sha256: str = Field(default="", description="Over every burst's time and frames.")
    recordings: list[BurstRecorded] = []


class Activity(BaseModel):
    checks: list[Checked] = []
    known_failures: list[KnownFailure] = []
    handshakes: list[LinkRun] = []

    @property
    def failed_checks(self) -> list[Checked]:
        return [check for check in self.checks if not (check.passed or check.expected)]


class Attempt(Activity):
    number: int
    started: datetime
    verdict: Verdict = "not run"
    message: str = "The run ended during this test."
    elapsed_s: float = 0.0
    set_aside: list[str] = Field(
        default=[], description="Pass criteria in branches that did not apply to this attempt."
    )


class CaseResult(Case):
    verdict: Verdict = Field(
        default="not run", description="Failed if any attempt failed, and otherwise the last one's."
    )
    message: str = ""
    judged: list[Party] = Field(default=[], description="Whose behaviour its checks judged.")
    attempts: list[Attempt] = Field(default_factory=list)


class RequirementResult(Requirement):
    sha256: str = Field(description="Of the text that the tests ran against.")
    tests: list[str]
    without_credit: list[str] = Field(
        default=[], description="Tests of it that passed, but judged only the rig's agent."
    )
    status: Coverage = Field(description="Passed only if each of its tests that applies passed.")


class Results(BaseModel):
    """What one `aerorig run` did and found."""

    model_config = ConfigDict(
        title="Aerorig results", json_schema_serialization_defaults_required=True
    )

    format: Literal["aerorig-results"] = "aerorig-results"
    version: Literal[1, 2] = 2
    verdict: RunVerdict
    started: datetime
    cautions: list[str] = Field(description="What a reader must know besides the verdict.")
    faults: list[Faulted]
    tests: list[CaseResult]
    outside_tests: Activity = Field(description="What suites' set-ups and teardowns did.")
    requirements: list[RequirementResult]
    requirements_without_tests: list[str]
    tests_without_requirements: list[str]
    unknown_requirements: dict[str, list[str]] = Field(
        description="Ids that the catalogue lacks, with the tests that name them."
    )
    configuration: RunSettings
    inputs: list[Input]
    benches: list[dict[str, Any]] = Field(
        description="Each distinct description that the targets, radios and modems gave."
    )
    algorithms: list[AlgorithmUse]

    @property
    def tally(self) -> str:
        counts = Counter(test.verdict if test.selected else "left out" for test in self.tests)
        return ", ".join(f"{count} {verdict}" for verdict, count in counts.items())

    @property
    def verified(self) -> int:
        """How many requirements the run has verified."""
        return sum(each.status == "passed" for each in self.requirements)

    @property
    def run_faults(self) -> list[Faulted]:
        """What went wrong outside any test."""
        return [fault for fault in self.faults if fault.test is None]

    @property
    def handshakes(self) -> Iterator[LinkRun]:
        yield from self.outside_tests.handshakes
        for test in self.tests:
            for attempt in test.attempts:
                yield from attempt.handshakes


@cache
def schema() -> dict[str, Any]:
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return dialect | Results.model_json_schema(mode="serialization")
