"""A bench as users' own Python tests drive it."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from aerorig.bench.bench import Bench
from aerorig.errors import BenchError, UsageError
from aerorig.evidence.events import SIDES, Side
from aerorig.evidence.log import EventLog
from aerorig.experiments import doubts
from aerorig.experiments.handshake import measure_handshake
from aerorig.experiments.profile import load_profile
from aerorig.experiments.result import HandshakeResult
from aerorig.experiments.session import Session
from aerorig.experiments.setup import Setup, datagram_numbers
from aerorig.seeds import derive_seed
from aerorig.settings import unknown


class ScriptedBench:
    def __init__(self, bench: Bench, log: EventLog, seed: int) -> None:
        self.results: list[HandshakeResult] = []
        self.fault: BenchError | None = None
        self.failures: list[str] = []
        """What fails the test, whatever it asserts."""
        self._bench, self._log, self._seed = bench, log, seed
        self._session: Session | None = None

    def handshake(
        self,
        link: str = "vhf",
        link_settings: Mapping[str, Any] | None = None,
        *,
        profile: str | Path | None = None,
        drop: Collection[int] = (),
        seed: int | None = None,
        **dtls: Any,
    ) -> HandshakeResult:
        """Run one handshake. One that fails is a result too, whose `ok` is false.

        `dtls` takes the keys of a profile. `seed` repeats the handshake of a result that has it.
        """
        self.finish()
        setup = Setup(
            self._bench.file.link.choose(link, link_settings or {}),
            load_profile(None if profile is None else str(profile)).amended(dtls),
            derive_seed(self._seed, len(self.results)) if seed is None else seed,
            datagram_numbers(" ".join(map(str, drop))),
        )
        with self._watching():
            session = Session(self._bench, self._log, setup)
            self.results.append(measure_handshake(session))
        self._session, result = session, self.results[-1]
        if result.drops_not_reached:
            self.failures.append(f"datagram {result.drops_not_reached[0]} was never dropped")
        if not (result.ok or session.link.failure) and (silence := doubts.silence(session)):
            self.failures.append(f"no refusal was shown, since {silence} ({result.error})")
        return result

    def finish(self) -> None:
        """Take a last look at the latest handshake's session."""
        if session := self._session:
            self._session = None
            with self._watching():
                doubts.look_for_a_late_crash(session)
            self.failures += doubts.crashes(session.record)

    def send(self, side: Side, message: bytes) -> float | None:
        """Send over the latest handshake's session. Give the seconds taken, or None if lost."""
        if side not in SIDES:
            raise UsageError(unknown("side", side, SIDES))
        if self._session is None:
            raise UsageError("there has been no handshake yet")
        with self._watching():
            return self._session.send(side, message)

    @contextmanager
    def _watching(self) -> Iterator[None]:
        try:
            yield
        except BenchError as fault:
            self.fault, self._session = fault, None
            self._bench.close()  # Its parts start afresh for the next test.
            raise
