"""Several aircraft in one run, each with a link of its own to the same ground server."""

from collections.abc import Sequence
from dataclasses import replace

from aerorig.analysis.result import HandshakeResult
from aerorig.bench.bench import Bench
from aerorig.core.errors import UsageError
from aerorig.core.seeds import derive_seed
from aerorig.events.log import EventLog
from aerorig.network.run import FIRST_ENDS, Node, Run
from aerorig.protocols.dtls.configuration import Configuration
from aerorig.protocols.dtls.session import DtlsSession
from aerorig.protocols.dtls.shortcuts.stages import plan_stages


class Fleet:
    def __init__(
        self, bench: Bench, log: EventLog, seed: int, aircraft: Sequence[Configuration]
    ) -> None:
        """Each aircraft's own seed gives way to one that comes from the run's."""
        if not aircraft or bench.file.real_time or bench.file.radio.by_link:
            raise UsageError("a fleet needs an aircraft, and a bench on the simulated clock")
        if any(each.profile.has_first_contact for each in aircraft):
            raise UsageError("an aircraft of a fleet makes one handshake, and no reconnection")
        stages = [
            plan_stages(bench, replace(each, seed=derive_seed(seed, "aircraft", number)), log)
            for number, each in enumerate(aircraft, 1)
        ]
        self.run = run = Run(bench, log, seed, stages[0].configuration.link)
        self.sessions: list[DtlsSession] = []
        for number, stage in enumerate(stages, 1):
            ends = {**FIRST_ENDS, "client": Node(f"aircraft-{number}", "client")}
            link = run.add_link(stage.configuration.link, ends)
            self.sessions.append(DtlsSession(run, link, stage, stage.configuration.key_seed))

    def measure(self) -> list[HandshakeResult]:
        """All begin at once."""
        return self.run.scheduler.complete([each.measure() for each in self.sessions])
