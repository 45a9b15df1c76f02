"""What the keywords share: the bench, the log, the settings so far and the latest handshake."""

import functools
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, Concatenate, ParamSpec, TypeVar

from robot.api import SkipExecution, logger
from robot.api.deco import keyword
from robot.errors import RobotError

from aerorig.bench.bench import Bench
from aerorig.bench.link_settings import Link
from aerorig.errors import BenchError, LackingError, UsageError
from aerorig.evidence.events import Checked, Side
from aerorig.experiments.faults.kinds import Fault
from aerorig.experiments.partition.exchange import Exchange, Message, SealedResult
from aerorig.experiments.partition.module import ApplicationError, Module, Opening
from aerorig.experiments.profile import Profile
from aerorig.experiments.result import HandshakeResult
from aerorig.experiments.session import Session
from aerorig.experiments.testrun.run import SuiteRun
from aerorig.seeds import derive_seed

_MARGIN_SIGNS = {"at most": 1, "at least": -1}


class CheckFailedError(AssertionError):
    ROBOT_SUPPRESS_NAME = True


@dataclass
class Scope:
    """The state of one suite or test. An inner one starts with its parent's settings."""

    name: str = ""
    link: Link | None = None
    profile: Profile = field(default_factory=Profile)
    drop: frozenset[int] = frozenset()
    faults: tuple[Fault, ...] = ()
    handshakes: int = 0
    latest: tuple[Session, HandshakeResult] | None = None
    spoil_answers: bool = False
    modules: dict[Side, Module] | None = None
    sealed: tuple[Exchange, Message, SealedResult] | None = None
    opening: Opening | None = None
    opening_change: str | None = None


class Context:
    def __init__(self, run: SuiteRun) -> None:
        self.run = run
        self._scopes = [Scope()]

    @property
    def scope(self) -> Scope:
        return self._scopes[-1]

    def enter(self, name: str) -> None:
        self._scopes.append(replace(self.scope, name=name, handshakes=0))

    def leave(self) -> None:
        if len(self._scopes) > 1:
            self._scopes.pop()

    @property
    def bench(self) -> Bench:
        return self.run.bench

    def next_seed(self) -> int:
        """Give a handshake a seed that doesn't depend on which other tests run."""
        self.scope.handshakes += 1
        return derive_seed(self.run.seed, self.scope.name, self.scope.handshakes)

    @property
    def session(self) -> Session:
        return self._latest[0]

    @property
    def result(self) -> HandshakeResult:
        return self._latest[1]

    @property
    def _latest(self) -> tuple[Session, HandshakeResult]:
        if self.scope.latest is None:
            raise UsageError("there has been no handshake yet; use `Attempt Handshake` first")
        return self.scope.latest

    @property
    def link_run(self) -> Session | Exchange | None:
        """The latest handshake or sealed message, whichever was later."""
        runs = [each[0] for each in (self.scope.latest, self.scope.sealed) if each]
        return max(runs, key=lambda each: each.record.number, default=None)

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

    def check(
        self,
        name: str,
        value: Any,
        relation: str,
        limit: Any,
        passed: bool,
        unit: str | None = None,
        margin: float | None = None,
    ) -> None:
        """Record a check, and fail the keyword if it doesn't hold."""
        if relation in _MARGIN_SIGNS and value is not None:
            margin = round(_MARGIN_SIGNS[relation] * (limit - value), 9) + 0
        found = {"name": name, "value": value, "unit": unit, "margin": margin}
        found["run"] = self.link_run.record.number if self.link_run else None
        self.run.recorder.checked(Checked(**found, relation=relation, limit=limit, passed=passed))
        suffix = f" {unit}" if unit else ""
        wanted = f"{relation} {limit}{suffix}"
        if not passed:
            self.keep_bursts(after_failure=not self.run.recorder.expecting_failure)
            raise CheckFailedError(f"{name} is {value}{suffix}, but should be {wanted}")
        logger.info(f"{name} is {value}{suffix}, which is {wanted}")

    def keep_bursts(self, *, after_failure: bool = False) -> None:
        if self.run.bursts and self.link_run:
            self.run.bursts.catch_up(self.link_run, after_failure=after_failure)


class Keywords:
    context: Context


Library = TypeVar("Library", bound=Keywords)
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def rig_keyword(
    method: Callable[Concatenate[Library, Arguments], Result],
) -> Callable[Concatenate[Library, Arguments], Result]:
    """Make a keyword whose bench faults and wrong inputs are remembered for the verdict."""

    @functools.wraps(method)
    def guarded(self: Library, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        try:
            return method(self, *args, **kwargs)
        except LackingError as reason:
            self.context.run.recorder.skipped(f"Skipped: {reason}")
            raise SkipExecution(f"Skipped: {reason}") from None
        except (CheckFailedError, RobotError, SkipExecution):
            raise
        except Exception as error:
            fault = _as_fault(error)
            if not getattr(fault, "recorded", False):  # One keyword may call another.
                vars(fault)["recorded"] = True
                self.context.run.recorder.keyword_faulted(fault)
            if isinstance(fault, BenchError):
                self.context.bench.close()
            raise fault from None

    keyword(guarded)
    return guarded


def _as_fault(error: Exception) -> BenchError | UsageError:
    """A defect of the rig says nothing about what is tested, so it is no failure of that."""
    if isinstance(error, BenchError | UsageError):
        return error
    if isinstance(error, OSError):
        return BenchError(f"{error.strerror or error} {error.filename or ''}".strip())
    logger.info("".join(traceback.format_exception(error)))
    return BenchError(f"a defect in the rig: {error!r}")
