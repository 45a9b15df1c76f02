"""The one place where a test gets its verdict. It has passed only if nothing is left in doubt."""

from dataclasses import dataclass, field

from aerorig.events import Verdict
from aerorig.suites.statement import RunFacts, Statement
from aerorig.suites.steps import Steps

Judgement = tuple[Verdict, str]

_NO_CHECK = (
    'it made no check. A check is a keyword with "Should" in its name, `Complete Handshake` or '
    "`Send Message`"
)


@dataclass
class Proof:
    """What is known of a test so far, or of a suite's set-up or teardown."""

    test: str | None = None
    statement: Statement = field(default_factory=Statement)
    steps: Steps = field(default_factory=lambda: Steps(Statement()))
    runs: dict[int, RunFacts] = field(default_factory=dict)
    """The runs of a link that it made, or relied on."""
    failure: str | None = None
    """One that no step shows, such as a crash or a failure of its suite's set-up."""
    fault: Judgement | None = None
    """Of the bench, or of the input."""
    final: bool = False
    """Whether that fault came from a user's program, so that no retry can make up for it."""
    skipped: str | None = None
    inapplicable: bool = False
    """Whether that skip is for something optional that the stack was seen to lack."""
    cut_short: bool = False
    """Whether a skip kept the steps from their end. One in the teardown doesn't."""
    in_teardown: bool = False
    known: list[str] = field(default_factory=list)

    @property
    def shortfall(self) -> str | None:
        """Why it has failed, whatever else is true of it."""
        account = self.steps.account
        if failure := self.failure or account.failure:
            return failure
        missed = account.never_ran(account.missed)
        if missed and not (self.fault or self.cut_short):
            return f"Not shown: these pass criteria never ran: {'; '.join(missed)}"
        return None

    @property
    def ran_to_its_end(self) -> bool:
        return not (self.shortfall or self.fault or self.cut_short)

    def setback(self) -> Judgement | None:
        """Give what stands against it, worst first. Nothing later can make up for an earlier."""
        if shortfall := self.shortfall:
            return "failed", shortfall
        if self.fault:
            return self.fault[0], f"{self.fault[0].capitalize()}: {self.fault[1]}"
        if self.test and self.ran_to_its_end and not self.steps.account.checks:
            return "failed", f"Not shown: {_NO_CHECK}"
        if self.known:
            return "known failure", f"Known failure: {'; '.join(dict.fromkeys(self.known))}"
        verdict: Verdict = "not applicable" if self.inapplicable else "skipped"
        return (verdict, self.skipped) if self.skipped else None
