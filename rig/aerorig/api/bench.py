"""A bench as users' own Python drives it: in a script, a notebook or a pytest test."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, cast

from pydantic import InstanceOf

from aerorig.analysis import doubts
from aerorig.analysis.checks import Checks
from aerorig.analysis.judge import Judge
from aerorig.analysis.picks import Pick
from aerorig.analysis.result import HandshakeResult
from aerorig.bench.bench import Bench
from aerorig.bench.file import load_bench
from aerorig.bench.radios import print_notices
from aerorig.core.arguments import checked_methods
from aerorig.core.errors import BenchError, CheckFailedError, UsageError
from aerorig.core.ids import Side
from aerorig.core.seeds import checked_seed, derive_seed
from aerorig.core.settings import amend
from aerorig.events import Checked, RunEvent
from aerorig.events.log import EventLog
from aerorig.evidence.folder import Recording, output_folder
from aerorig.network.attendant import Attendant
from aerorig.protocols.dtls.configuration import Configuration, datagram_numbers
from aerorig.protocols.dtls.faults.kinds import Fault
from aerorig.protocols.dtls.profile import load_profile
from aerorig.protocols.dtls.session import DtlsSession
from aerorig.scenarios.handshake import Handshake


def open_bench(
    bench: str | Path | None = None,
    *,
    seed: int | None = None,
    out: str | Path | None = None,
    require_hardware: bool = False,
) -> "ScriptedBench":
    """Open a bench by its name or file. By default, everything runs on this PC.

    Use it in a `with` block, or call its `close`. `seed` fixes every handshake. `out` is a new
    folder in which to keep the event log and the capture. `require_hardware` makes a link without
    real radios a `BenchError`.
    """
    file, seed = load_bench(None if bench is None else str(bench)), checked_seed(seed)
    with ExitStack() as parts:
        folder = None if out is None else output_folder(Path(out).absolute())
        log = parts.enter_context(Recording(folder)).log
        rig = parts.enter_context(Bench(file, require_hardware=require_hardware))
        if folder:
            rig.targets.keep_logs_in(folder)
        return ScriptedBench(rig, log, seed, parts.pop_all())


@dataclass
class _Logged(Judge):
    log: EventLog
    run: int

    def hold(self, check: Checked) -> None:
        self.log.write(check.model_copy(update={"run": self.run}))
        if not check.passed:
            raise CheckFailedError(check.complaint)


@dataclass
class _WatchedChecks:
    """Makes each check with the link held still, since it reads what the link adds to."""

    checks: Checks
    watching: Callable[[], AbstractContextManager[None]]

    def __getattr__(self, name: str) -> Any:
        with self.watching():
            found = getattr(self.checks, name)

        def watched(*arguments: Any, **named: Any) -> Any:
            with self.watching():
                return found(*arguments, **named)

        return watched if callable(found) else found


@checked_methods
class ScriptedBench:
    """An open bench, as `open_bench` and pytest's `aerorig_bench` fixture give it."""

    def __init__(
        self, bench: Bench, log: EventLog, seed: int, owned: ExitStack | None = None
    ) -> None:
        self.seed: int = seed
        """The seed from which each handshake's own is derived."""
        self.results: list[HandshakeResult] = []
        """The result of every handshake so far."""
        self.fault: BenchError | None = None
        self.failures: list[str] = []
        """What was not shown, whatever the caller asserts. Closing the bench raises these."""
        self._bench, self._log, self._owned = bench, log, owned
        self._latest: Handshake | None = None
        self._attendant = Attendant()
        self._announced: set[str] = set()
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, interruption: object, *details: Any) -> None:
        if interruption:
            with suppress(Exception):  # The interruption is what the caller must hear of.
                self._attendant.recall()
        if interruption and self._owned:
            self._closed = True
            self._owned.__exit__(interruption, *details)  # type: ignore[arg-type]
        elif not interruption:
            self.close()

    def part(self, name: str) -> Self:
        """Give the same bench and log with seeds and results of their own, as for one test."""
        part = type(self)(self._bench, self._log, derive_seed(self.seed, name))
        part._attendant = self._attendant
        return part

    def handshake(
        self,
        link: str = "vhf",
        link_settings: Mapping[str, Any] | None = None,
        *,
        profile: str | Path | None = None,
        drop: Sequence[int] | Set[int] = (),
        faults: Sequence[InstanceOf[Fault]] = (),
        seed: int | None = None,
        **dtls: Any,
    ) -> HandshakeResult:
        """Run one handshake. One that fails is a result too, whose `ok` is false.

        `dtls` takes the keys of a profile, and `mtu` for both sides. `drop` numbers the handshake
        datagrams to lose, from 1. `seed` repeats the handshake of a result that has that seed.
        """
        chosen = self._configure(link, link_settings, profile, drop, faults, seed, dtls)
        with self._watching():
            handshake = Handshake(self._bench, self._log, chosen)
            self.results.append(handshake.measure().shown)
            self._latest = handshake
        return self.results[-1]

    def send(self, side: Side, message: bytes) -> float | None:
        """Send over the latest handshake's session. Give the seconds taken, or None if lost."""
        with self._watching():
            return self._handshake.send(side, message)

    def replay(self, pick: Pick) -> None:
        """Send the picked datagrams again, and wait for any answer."""
        with self._watching():
            self._handshake.replay(pick)

    def restart(self, side: Side) -> None:
        """Make that side lose its session, without a word to its peer."""
        with self._watching():
            self._handshake.restart(side)

    def update_keys(self, side: Side, *, both: bool = False) -> None:
        """Have a side send a DTLS 1.3 KeyUpdate. With `both`, it asks its peer for one too."""
        with self._watching():
            if not self._handshake.update_keys(side, both=both):
                raise CheckFailedError(f"the {side} has no session whose keys it could update")

    def move_to(self, link: str, link_settings: Mapping[str, Any] | None = None) -> None:
        """Set another link up, and carry the session on over it."""
        chosen = self._handshake.link_named(link, link_settings or {})
        with self._watching():
            if reason := self._handshake.move_to(chosen):
                raise CheckFailedError(f"the {link} link did not take the session: {reason}")

    def hand_off(self, **link_settings: Any) -> None:
        """Carry the session on through another ground station, whose settings may differ."""
        handshake = self._handshake
        with self._watching():
            if reason := handshake.hand_off(amend(handshake.link, link_settings, "the handoff")):
                raise CheckFailedError(f"the handoff failed: {reason}")

    def change_channel(self, **channel: Any) -> None:
        """Change the noise, fading, delay or loss under the link, which stays up."""
        handshake = self._handshake
        with self._watching():
            handshake.change_channel(amend(handshake.link, channel, "the channel"))

    def idle(self, seconds: float) -> None:
        """Leave the link and the session to themselves for this long."""
        with self._watching():
            self._handshake.idle(seconds)

    @property
    def check(self) -> Checks:
        """The checks on the latest handshake's session, once what is on its way has arrived."""
        session = self._handshake.session
        with self._watching():
            session.run.complete(session.settle())
            checks = Checks(session.dtls, _Logged(self._log, session.record.number))
        return cast(Checks, _WatchedChecks(checks, self._watching))

    @property
    def events(self) -> list[RunEvent]:
        """The events of the latest handshake's session, so far."""
        with self._watching():
            return list(self._handshake.record.events)

    def finish(self) -> None:
        """Take a last look at the latest handshake's session, and add to `failures`."""
        if handshake := self._latest:
            self._latest = None
            with self._watching():
                self._judge(handshake.session)

    def close(self) -> None:
        """Close the bench. Raises `CheckFailedError` if a fault or a drop never happened, your
        own program crashed, or a handshake failed with nothing sent."""
        if self._closed:
            return
        self._closed = True
        with self._owned or ExitStack():
            self.finish()
            self._attendant.recall()  # A part that was never finished may have left it running.
        if self.failures:
            raise CheckFailedError("; ".join(self.failures))

    @property
    def _handshake(self) -> Handshake:
        if self._latest is None:
            raise UsageError("there has been no handshake yet")
        return self._latest

    def _configure(
        self,
        link: str,
        link_settings: Mapping[str, Any] | None,
        profile: str | Path | None,
        drop: Iterable[int],
        faults: Sequence[Fault],
        seed: int | None,
        dtls: Mapping[str, Any],
    ) -> Configuration:
        if self._closed:
            raise UsageError("this bench is closed; open another")
        self.finish()
        chosen = Configuration(
            self._bench.file.link.choose(link, link_settings or {}),
            load_profile(None if profile is None else str(profile)).amended(dtls),
            derive_seed(self.seed, len(self.results)) if seed is None else checked_seed(seed),
            datagram_numbers(" ".join(map(str, drop))),
            faults=tuple(faults),
        )
        if self._owned and chosen.link.name not in self._announced:
            self._announced.add(chosen.link.name)
            print_notices(self._bench.radios.announce(chosen.link.name))
        return chosen

    def _judge(self, session: DtlsSession) -> None:
        session.run.complete(session.look_for_a_late_crash())
        dtls, result = session.dtls, session.dtls.result
        self.failures += doubts.crashes(session.record)
        self.failures += (f"datagram {n} was never dropped" for n in result.drops_not_reached[:1])
        self.failures += (
            f'the fault "{what}" never happened ({why})' for what, why in session.faults_not_shown()
        )
        if not (result.ok or session.path.link.failure) and (silence := doubts.silence(dtls)):
            self.failures.append(f"no refusal was shown, since {silence} ({result.error})")

    @contextmanager
    def _watching(self) -> Iterator[None]:
        """Take the link for one call. In real time, it then runs on until the next."""
        try:
            with self._attendant.recalled():
                yield
        except BenchError as fault:
            self.fault, self._latest = fault, None
            self._bench.close()  # Its parts start afresh for the next handshake.
            raise
        finally:
            self._attendant.wanted = lambda: self._latest.run if self._latest else None
            self._attendant.attend()
