"""What the keywords share: the bench, the log, the settings so far and the latest handshake."""

import functools
import inspect
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Concatenate, ParamSpec, TypeVar

from robot.api import SkipExecution, logger
from robot.api.deco import keyword
from robot.errors import RobotError

from aerorig.analysis.checks import Checks
from aerorig.analysis.defects import recognise
from aerorig.analysis.judge import Judge
from aerorig.analysis.result import HandshakeResult
from aerorig.bench.bench import Bench
from aerorig.bench.file import BenchFile
from aerorig.bench.link_settings import Link
from aerorig.core.errors import BenchError, CheckFailedError, LackingError, UsageError
from aerorig.core.ids import SIDES, Side
from aerorig.core.seeds import derive_seed
from aerorig.events import Checked
from aerorig.events.of_suites import FINDS_NOTHING
from aerorig.events.plan import Party
from aerorig.keywords.scope import Outcome, Scope
from aerorig.keywords.slips import refuse_slips
from aerorig.keywords.unused_settings import Unused
from aerorig.network.attendant import Attendant
from aerorig.protocols.dtls.own_stack import for_rehearsal
from aerorig.protocols.dtls.profile import Profile
from aerorig.protocols.dtls.session import DtlsSession
from aerorig.protocols.sealed.module import ApplicationError, Module
from aerorig.scenarios.handshake import Handshake
from aerorig.scenarios.sealed import Exchange
from aerorig.scenarios.trial import Trials
from aerorig.suites.run import SuiteRun


class Context(Judge):
    def __init__(self, run: SuiteRun) -> None:
        self.run = run
        self.attendant = Attendant()
        self._scopes = [Scope()]

    @property
    def scope(self) -> Scope:
        return self._scopes[-1]

    def enter(self, name: str) -> None:
        self._scopes.append(self.scope.inner(name))

    def leave(self) -> None:
        if self.scope.stand_ins:
            self.stand_in(())
        if len(self._scopes) > 1:
            self._scopes.pop()

    @property
    def bench(self) -> Bench:
        return self.run.bench

    @property
    def link(self) -> Link:
        """By default VHF, or else the first that the bench doesn't lack."""
        file = self.bench.file
        present = (link for name, link in file.link if name not in map(str.lower, file.lacks))
        return self.scope.link or next(present, file.link.vhf)

    @property
    def file(self) -> BenchFile:
        """The bench that the test is of. A dry run has the agent play its stacks."""
        self.bench.meet_kits()
        return self.bench.file.as_written.with_agents(self.scope.stand_ins)

    @property
    def profile(self) -> Profile:
        """The DTLS settings so far, with the bench's own for the rest."""
        return for_rehearsal(self.scope.profile, self.file, self.bench.certificate_agent)

    def stand_in(self, sides: Iterable[Side]) -> None:
        self.scope.stand_ins = tuple(sides)
        self.bench.stand_in(self.scope.stand_ins)

    def choose_link(self, link: Link) -> None:
        stated = self.run.recorder.proof.statement.link
        if stated and link.name != stated:
            raise UsageError(f"this is a test on:{stated}, so it can't use the {link.name} link")
        self.scope.link = link

    def choose_profile(self, profile: Profile) -> None:
        """A variant's version is added to a profile that leaves it open."""
        stated = self.run.recorder.proof.statement.dtls
        if stated and "dtls" in profile.model_fields_set and profile.dtls != stated:
            raise UsageError(
                f"this is a test on:{stated}, but its settings ask for DTLS {profile.dtls}; "
                "give the profile dtls=${DTLS}"
            )
        self.scope.profile = profile.amended({"dtls": stated})

    def next_seed(self) -> int:
        """Give a handshake a seed that doesn't depend on which other tests run."""
        self.scope.handshakes += 1
        self.scope.unused = Unused()
        return derive_seed(self.run.seed, self.scope.name, self.scope.handshakes)

    @property
    def handshake(self) -> Handshake:
        return self._latest[0]

    @property
    def session(self) -> DtlsSession:
        return self.handshake.session

    @property
    def checks(self) -> Checks:
        return Checks(self.session.dtls, self)

    @property
    def checks_at_rest(self) -> Checks:
        """The same, once what is on its way has arrived and been answered."""
        self.handshake.run.complete(self.session.settle())
        return self.checks

    @property
    def result(self) -> HandshakeResult:
        return self.outcome.result

    @property
    def outcome(self) -> Outcome:
        return self._latest[1]

    @property
    def _latest(self) -> tuple[Handshake, Outcome]:
        if self.scope.latest is None:
            raise UsageError("there has been no handshake yet; use `Attempt Handshake` first")
        handshake, outcome = self.scope.latest
        self.refuse_another_link(handshake.link, "handshake")
        if dict(outcome.profile) != dict(self.scope.profile):
            raise UsageError(
                "the DTLS settings have changed since the latest handshake, which keeps its own; "
                "attempt a new handshake first"
            )
        self.run.recorder.relies_on(handshake.record)
        return handshake, outcome

    def refuse_another_link(self, used: Link, what: str) -> None:
        """What a test goes on to do would pass for having happened on the link that it names."""
        if (used.name, dict(used)) != (self.link.name, dict(self.link)):
            now = "other settings" if used.name == self.link.name else f"the {self.link.name} link"
            raise UsageError(
                f"the latest {what} was on the {used.name} link, but the test now names {now}; "
                f"a new {what} must come first"
            )

    def parties(self) -> list[Party]:
        """Say whom a check judges by default. A failed handshake shows the side that ended it."""
        return self._without_stand_ins(self._parties())

    def _without_stand_ins(self, parties: Iterable[Party]) -> list[Party]:
        """What the agent does in a stack's place says nothing of that stack."""
        absent = set(self.scope.stand_ins).intersection(self.bench.file.as_written.own_stacks)
        return list(dict.fromkeys("rig" if each in absent else each for each in parties))

    def _parties(self) -> list[Party]:
        if self.scope.latest is None or self.scope.latest[0] is not self.link_run:
            return list(SIDES) if self.link_run else []
        handshake, outcome = self.scope.latest
        if outcome.result.ok:
            return list(SIDES)
        enders = [each.side for each in handshake.session.dtls.endings if each.state == "failed"]
        return [enders[0]] if enders else ["link"] if outcome.link_failed else list(SIDES)

    @property
    def link_run(self) -> Handshake | Exchange | Trials | None:
        """The latest handshake, sealed message or trial."""
        scope = self.scope
        runs: list[Handshake | Exchange | Trials] = [scope.trials] if scope.trials else []
        runs += (each[0] for each in (scope.latest, scope.sealed) if each)
        return max(runs, key=lambda each: each.record.number, default=None)

    @property
    def current_run(self) -> Handshake | Exchange:
        """The same, for a test to rely on: it must be on the link that the test names."""
        run = self.link_run
        if not isinstance(run, Exchange):
            return self.handshake
        self.rely_on_sealed(run)
        return run

    def rely_on_sealed(self, exchange: Exchange) -> None:
        assert self.scope.sealed_link
        self.refuse_another_link(self.scope.sealed_link, "sealed message")
        self.run.recorder.relies_on(exchange.record)

    def module(self, side: Side) -> Module:
        if self.scope.modules is None:
            raise UsageError("there are no applications yet; use `Start Applications` first")
        return self.scope.modules[side]

    @contextmanager
    def answered(self, call: str) -> Iterator[None]:
        """Make it a failed check if an application gets no answer to a call of its partition."""
        try:
            yield
        except ApplicationError as error:
            self.check(f"The outcome of {call}", str(error), "equal to", "an answer", False)

    def hold(self, check: Checked) -> None:
        self.scope.unused = Unused()
        check.run = self.link_run.record.number if self.link_run else None
        check.judges = self._without_stand_ins(check.judges or self._parties() or SIDES)
        if not check.passed and check.relation != FINDS_NOTHING:
            self._blame_no_stack_for_the_agent()
        self.run.recorder.checked(check)
        if not check.passed:
            self.keep_bursts(after_failure=not check.expected)
            raise CheckFailedError(check.complaint)
        unit = f" {check.unit}" if check.unit else ""
        wanted = f"{check.relation} {check.limit}{unit}"
        logger.info(f"{check.name} is {check.value}{unit}, which is {wanted}")

    def _blame_no_stack_for_the_agent(self) -> None:
        dtls = self.scope.latest[0].session.dtls if self.scope.latest else None
        for defect in recognise(dtls) if dtls and dtls.own_stacks else ():
            raise LackingError(f"your stack can't be judged, since the rig's agent met {defect}")

    def keep_bursts(self, *, after_failure: bool = False) -> None:
        if self.run.bursts and self.link_run:
            self.run.bursts.catch_up(self.link_run.session, after_failure=after_failure)


class Keywords:
    context: Context


Library = TypeVar("Library", bound=Keywords)
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def rig_keyword(
    method: Callable[Concatenate[Library, Arguments], Result],
) -> Callable[Concatenate[Library, Arguments], Result]:
    """Make a keyword whose bench faults and wrong inputs are remembered for the verdict."""
    signature = inspect.signature(method)

    @functools.wraps(method)
    def guarded(self: Library, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        try:
            refuse_slips(signature, (self, *args), kwargs)
            with self.context.attendant.recalled():
                return method(self, *args, **kwargs)
        except LackingError as reason:
            self.context.run.recorder.skipped(f"Skipped: {reason}")
            raise SkipExecution(f"Skipped: {reason}") from None
        except (CheckFailedError, RobotError, SkipExecution):
            raise
        except Exception as error:
            fault = as_fault(error)
            if not getattr(fault, "recorded", False):  # One keyword may call another.
                vars(fault)["recorded"] = True
                self.context.run.recorder.keyword_faulted(fault)
            if isinstance(fault, BenchError):
                self.context.bench.close()
            raise fault from None
        finally:
            self.context.attendant.attend()

    keyword(guarded)
    return guarded


def as_fault(error: Exception) -> BenchError | UsageError:
    """A defect of the rig says nothing about what is tested, so it is no failure of that."""
    if isinstance(error, BenchError | UsageError):
        return error
    if isinstance(error, OSError):
        return BenchError(f"{error.strerror or error} {error.filename or ''}".strip())
    logger.info("".join(traceback.format_exception(error)))
    return BenchError(f"a defect in the rig: {error!r}")
