"""A run: one clock, one seed and one log, for any number of nodes, links and sessions."""

from collections import deque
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
from aerorig.events import Addresses, BurstSent, LinkAdded, RunStarted, SessionOpened
from aerorig.events.log import EventLog
from aerorig.events.records import Add, SessionRecord
from aerorig.network.datalink import DataLink
from aerorig.network.packet_link import PacketDataLink
from aerorig.network.path import IpPath, Path, addresses
from aerorig.network.radio_link import BURSTS_REMEMBERED, RadioDataLink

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
        needs_wall: str | None = None,
    ) -> None:
        """The first link decides the clock, unless `needs_wall` gives a reason for real time.

        `described` stands in for what the bench would say.
        """
        self.bench, self.log, self.seed = bench, log, seed
        self.sessions_opened = 0
        self._links_added = 0
        self._bursts: deque[BurstSent] = deque(maxlen=BURSTS_REMEMBERED)
        self.scheduler = scheduler = Scheduler(bench.clock(first_link, needs_wall))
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
            clock_reason=needs_wall or bench.clock_reason(first_link),
            bench=described or bench.describe(),
            link=first_link.as_logged,
            addresses=addresses(seed),
        )
        self.record = log.start_run(start, lambda: scheduler.clock.now_s)

    def add_link(self, settings: Link, ends: Ends = FIRST_ENDS) -> DataLink:
        """Join two nodes over an air of their own. It is set up when a session first needs it."""
        added, log, seed = self.log_link(settings, ends)
        link_seed = derive_seed(seed, "link")
        if isinstance(settings, PacketLink):
            return PacketDataLink(added, settings, self.scheduler, log, link_seed)
        air = self.bench.air(settings, self.scheduler, derive_seed(seed, "air"))
        return RadioDataLink(added, settings, air, self.scheduler, log, link_seed, self._bursts)

    def log_link(self, settings: Link, ends: Ends) -> tuple[LinkAdded, Add, int]:
        """Log that a link begins. Give that event, what logs its others, and its seed."""
        number, mode = self._links_added + 1, self.bench.mode(settings)
        if mode.endswith("radio") and number > 1:
            raise UsageError(f"the {settings.name} link is on radios, so it must be a run's first")
        self._links_added = number
        added = LinkAdded(
            link_id=number,
            settings=settings.as_logged,
            stated=settings.stated,
            mode=mode,
            nodes={side: node.id for side, node in ends.items()},
        )
        return added, self.record.for_link(added), self.seed_for("link", number)

    def open_path(self, protocol: str, link: DataLink, server_port: int | None = None) -> Path:
        """Begin a session between the two nodes that a link joins."""
        return self.open_path_at(protocol, link, self._next_addresses(server_port))

    def open_path_at(self, protocol: str, link: DataLink, ends: Addresses) -> Path:
        return Path(self.open_session(protocol, link, ends), link)

    def open_ip_path(self, protocol: str, link: DataLink, server_port: int | None = None) -> IpPath:
        """Begin a session whose packets come whole, from a `Tunnel`."""
        return IpPath(self.open_session(protocol, link, self._next_addresses(server_port)), link)

    def open_session(self, protocol: str, link: DataLink, ends: Addresses) -> SessionRecord:
        self.sessions_opened += 1
        opened = SessionOpened(
            session=self.sessions_opened, protocol=protocol, nodes=link.added.nodes, addresses=ends
        )
        return self.record.open_session(opened)

    def _next_addresses(self, server_port: int | None) -> Addresses:
        ends = addresses(self.seed_for("session", self.sessions_opened + 1))
        ends["server"] = ends["server"][0], server_port or ends["server"][1]
        return ends

    def seed_for(self, kind: str, number: int) -> int:
        """The first of each kind has the run's own, so that one handshake's seed is its run's."""
        return self.seed if number == 1 else derive_seed(self.seed, kind, number)

    def complete(self, procedure: Procedure[Result]) -> Result:
        return self.scheduler.complete([procedure])[0]
