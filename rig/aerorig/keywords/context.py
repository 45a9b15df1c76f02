"""What the keywords share: the bench, the log, the settings so far and the latest handshake."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from robot.api import logger
from robot.api.deco import keyword
from robot.libraries.BuiltIn import BuiltIn
from robot.utils import is_truthy

from aerorig.bench.bench import Bench
from aerorig.bench.file import load_bench
from aerorig.bench.link_settings import Link
from aerorig.errors import BenchError, UsageError
from aerorig.evidence.events import Checked
from aerorig.evidence.folder import Recording
from aerorig.experiments.profile import Profile
from aerorig.experiments.result import HandshakeResult
from aerorig.experiments.session import Session
from aerorig.experiments.suites import (
    BENCH_VARIABLE,
    DRY_RUN_VARIABLE,
    HARDWARE_VARIABLE,
    SEED_VARIABLE,
)
from aerorig.seeds import derive_seed, draw_seed


@dataclass
class Scope:
    """The state of one suite or test. An inner one starts with its parent's settings."""

    name: str = ""
    link: Link | None = None
    profile: Profile = field(default_factory=Profile)
    drop: frozenset[int] = frozenset()
    handshakes: int = 0
    latest: tuple[Session, HandshakeResult] | None = None
    fault: BenchError | UsageError | None = None


class Context:
    def __init__(self) -> None:
        self._scopes = [Scope()]

    @property
    def scope(self) -> Scope:
        return self._scopes[-1]

    def enter(self, name: str) -> None:
        self._scopes.append(replace(self.scope, name=name, handshakes=0))

    def leave(self) -> None:
        if len(self._scopes) > 1:
            self._scopes.pop()

    @functools.cached_property
    def bench(self) -> Bench:
        file = load_bench(variable(BENCH_VARIABLE))
        if variable(DRY_RUN_VARIABLE):
            return Bench(file.in_loopback())
        return Bench(file, require_hardware=is_truthy(variable(HARDWARE_VARIABLE)))

    @functools.cached_property
    def recording(self) -> Recording:
        return Recording(Path(variable("OUTPUT_DIR")))

    @functools.cached_property
    def seed(self) -> int:
        given = variable(SEED_VARIABLE)
        if given is not None and not str(given).isdecimal():
            raise UsageError(f"{SEED_VARIABLE} should be a whole number, not {given!r}")
        return draw_seed() if given is None else int(given)

    def next_seed(self) -> int:
        """Give a handshake a seed that doesn't depend on which other tests run."""
        self.scope.handshakes += 1
        return derive_seed(self.seed, self.scope.name, self.scope.handshakes)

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

    def check(
        self,
        name: str,
        value: Any,
        relation: str,
        limit: Any,
        passed: bool,
        unit: str | None = None,
    ) -> None:
        """Record a check, and fail the keyword if it doesn't hold."""
        self.recording.log.write(
            Checked(
                name=name, value=value, unit=unit, relation=relation, limit=limit, passed=passed
            )
        )
        suffix = f" {unit}" if unit else ""
        wanted = f"{relation} {limit}{suffix}"
        if not passed:
            raise AssertionError(f"{name} is {value}{suffix}, but should be {wanted}")
        logger.info(f"{name} is {value}{suffix}, which is {wanted}")

    def close(self) -> None:
        """Close whatever was opened."""
        if "bench" in vars(self):
            self.bench.close()
        if "recording" in vars(self):
            self.recording.close()


def variable(name: str) -> Any:
    return BuiltIn().get_variable_value(f"${name}")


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
        except (BenchError, UsageError) as fault:
            self.context.scope.fault = self.context.scope.fault or fault
            if isinstance(fault, BenchError):
                self.context.bench.close()
            raise

    keyword(guarded)
    return guarded
