"""A run: one clock, one seed and one log, for any number of nodes, links and sessions."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from aerorig.bench.bench import Bench
from aerorig.bench.link_settings import Link, PacketLink
from aerorig.core.clock import WallClock
from aerorig.core.errors import UsageError
from aerorig.core.ids import SIDES, STATION_OF, Side
from aerorig.core.scheduler import Procedure, Scheduler
from aerorig.core.seeds import derive_seed
from aerorig.events import LinkAdded, RunStarted, SessionOpened
from aerorig.events.log import EventLog
from aerorig.network.datalink import DataLink
from aerorig.network.packet_link import PacketDataLink
from aerorig.network.path import Path, addresses
from aerorig.network.radio_link import RadioDataLink

Result = TypeVar("Result")


@dataclass(frozen=True)
class Node:
    id: str
    target: Side
    """Which of the bench's targets does its computing. Many nodes can share one."""


Ends = Mapping[Side, Node]
FIRST_ENDS: Ends = {side: Node(STATION_OF[side], side) for side in SIDES}
"""The aircraft and the ground's server of a run that has one of each."""


class Run:
    def __init__(
        self,
        bench: Bench,
        log: EventLog,
        seed: int,
        first_link: Link,
        *,
        cpu_on_clock: bool = False,
        described: dict[str, Any] | None = None,
    ) -> None:
        """The first link decides the clock. `described` stands in for what the bench would say."""
        self.bench, self.log, self.seed = bench, log, seed
        self.nodes: dict[str, Node] = {}
        self.links: list[DataLink] = []
        self.paths: list[Path] = []
        """One for each session."""
        self.scheduler = scheduler = Scheduler(bench.clock(first_link))
        self.live = isinstance(scheduler.clock, WallClock)
        self.over = False
        """Whether the bench has gone on to another run, or has been closed."""
        bench.run_parts.callback(setattr, self, "over", True)
        self.cpu_on_clock = cpu_on_clock
        if self.live and cpu_on_clock:
            raise UsageError("--cpu-on-clock is for the simulated clock; this run takes real time")
        start = RunStarted(
            seed=seed,
            mode=bench.mode(first_link),
            clock=scheduler.clock.name + ("+cpu" if cpu_on_clock else ""),
            clock_reason=bench.clock_reason(first_link),
            bench=described or bench.describe(),
            link=first_link.as_logged,
            addresses=addresses(seed),
        )
        self.record = log.start_run(start, lambda: scheduler.now_s)

    def add_link(self, settings: Link, ends: Ends = FIRST_ENDS) -> DataLink:
        """Join two nodes, at any time. The link is set up when a session first needs it."""
        number, mode = len(self.links) + 1, self.bench.mode(settings)
        if mode.endswith("radio") and number > 1:
            raise UsageError(f"the {settings.name} link is on radios, so it must be a run's first")
        seed = self.seed_for("link", number)
        added = LinkAdded(
            link_id=number,
            settings=settings.as_logged,
            stated=settings.stated,
            mode=mode,
            nodes=self._enrol(ends),
        )
        log, link_seed = self.record.for_link(added), derive_seed(seed, "link")
        link: DataLink
        if isinstance(settings, PacketLink):
            link = PacketDataLink(added, settings, self.scheduler, log, link_seed)
        else:
            air = self.bench.air(settings, self.scheduler, derive_seed(seed, "air"))
            link = RadioDataLink(added, settings, air, self.scheduler, log, link_seed)
        self.links.append(link)
        return link

    def open_path(self, protocol: str, link: DataLink, server_port: int | None = None) -> Path:
        """Begin a session between the two nodes that a link joins."""
        number = len(self.paths) + 1
        ends = addresses(self.seed_for("session", number))
        ends["server"] = ends["server"][0], server_port or ends["server"][1]
        self.record.add(
            SessionOpened(session=number, protocol=protocol, nodes=link.added.nodes, addresses=ends)
        )
        self.paths.append(Path(self.record.sessions[number], link))
        return self.paths[-1]

    def seed_for(self, kind: str, number: int) -> int:
        """The first of each kind has the run's own, so that one handshake's seed is its run's."""
        return self.seed if number == 1 else derive_seed(self.seed, kind, number)

    def complete(self, procedure: Procedure[Result]) -> Result:
        return self.scheduler.complete([procedure])[0]

    def _enrol(self, ends: Ends) -> dict[Side, str]:
        self.nodes |= {node.id: node for node in ends.values()}
        return {side: node.id for side, node in ends.items()}
