"""A bench at work: its two targets and its modems, kept from one run to the next."""

from collections.abc import Callable, Collection
from contextlib import ExitStack, closing
from functools import cached_property, partial
from importlib.metadata import version
from typing import TYPE_CHECKING, Any, Self

from aerorig.air.loopback import LoopbackAir
from aerorig.air.medium import Air
from aerorig.air.usrp import as_bench_fault
from aerorig.analysis.labels import PACKET_MODE
from aerorig.bench.clocks import Clocks
from aerorig.bench.file import REAL_TIME_PREPARE_S, BenchFile
from aerorig.bench.link_settings import Link, PacketLink, RadioLink
from aerorig.bench.links import PLUG_INS
from aerorig.bench.radio_settings import DEFAULT_LEAD_S
from aerorig.bench.radios import Radios
from aerorig.bench.targets import Targets
from aerorig.core.clock import Clock, SharedClock, WallClock
from aerorig.core.errors import LackingError, UsageError
from aerorig.core.ids import SIDES, Side
from aerorig.core.scheduler import Scheduler
from aerorig.core.settings import with_defaults
from aerorig.targets.agent import Agent
from aerorig.targets.host import Host
from aerorig.targets.local import LocalTransport
from aerorig.targets.local_host import LocalHost
from aerorig.targets.remembering import RememberingAgent
from aerorig.targets.transport import Transport

if TYPE_CHECKING:
    from aeromodem.loopback import Loopback
    from aerorig.targets.board.host import BoardHost
    from aerorig.targets.kit.agent import KitAgent
    from aerorig.targets.namespaces.pair import Namespaces
    from aerorig.targets.supervisor import Supervisor


class Bench:
    """Starts each part when it is first needed. Use it in a `with` block."""

    def __init__(self, file: BenchFile, *, require_hardware: bool = False) -> None:
        self.file = self._given_file = file
        self.radios = Radios(file, require_hardware)
        self.clocks = Clocks(lambda: self.file)
        self.run_parts = ExitStack()
        """What lasts for one run, such as sockets. The next run's start closes it."""
        self.targets = Targets(file)
        self._parts = ExitStack()
        self._agents: dict[str, Agent] = {}
        self._kits: dict[Side, KitAgent] = {}
        self._has_met_kits = False
        self._supervisors: dict[Side | None, Supervisor] = {}
        self._hosts: dict[Side, BoardHost] = {}
        self._modems: dict[str, Loopback] = {}
        self._namespaces: Namespaces | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop every part. They start afresh if the bench is used again, as after a fault."""
        self.radios.close()
        self._agents.clear()
        self._kits.clear()
        self._supervisors.clear()
        self._hosts.clear()
        self._modems.clear()
        self._namespaces = None
        with self._parts:
            self.run_parts.close()

    def stand_in(self, sides: Collection[Side]) -> None:
        """From the next run on, put the PC's agent in place of own stacks on just these sides."""
        self.file = self._given_file.with_agents(sides)
        self.targets.stand_in([side for side in self._given_file.own_stacks if side in sides])

    def host(self, side: Side) -> Host:
        if side not in self.targets.boards:
            return LocalHost(self.file.folder)
        if side not in self._hosts:
            from aerorig.targets.board.host import BoardHost

            host = BoardHost(self.targets.boards[side], self.file.target(side).command or ())
            self._hosts[side] = self._parts.enter_context(closing(host))
        return self._hosts[side]

    def target(self, side: Side) -> Agent:
        if side in self.file.own_stacks:
            raise UsageError(f"the {side} of the bench {self.file.name} doesn't run the agent")
        if self.targets.shares_console(side) and side in self._supervisors:
            self._supervisors.pop(side).close()
        return self._agent(f"the {side}", partial(self.targets.transport, side))

    def kit(self, side: Side) -> "KitAgent":
        if side not in self._kits:
            from aerorig.targets.kit.agent import KitAgent

            self._kits[side] = KitAgent(self.targets.kits[side], self.certificate_agent.catalogue)
            self._parts.callback(self._kits[side].close)
        return self._kits[side]

    def stepper(self, side: Side) -> "Agent | KitAgent":
        """Give what opens and steps a side's endpoints."""
        return self.kit(side) if side in self.file.kits else self.target(side)

    def meet_kits(self) -> None:
        """Ask each kit target what it can do, once, and put that into `file`."""
        if self._has_met_kits or not self.targets.kits:
            return
        catalogue, tables = self.certificate_agent.catalogue, self._given_file.as_written.kits
        met = {
            side: table.as_declared(side, self.kit(side).declared, catalogue)
            for side, table in tables.items()
        }
        self.file, self._given_file = self.file.with_kits(met), self._given_file.with_kits(met)
        self._has_met_kits = True

    def supervisor(self, side: Side | None) -> "Supervisor":
        """Give what runs a side's crypto partition, or with no side the rig's own, on the PC."""
        name = f"the {side}" if side else "the rig's own supervisor"
        if side and side in self.file.own_stacks:
            raise LackingError(f"{name} is your own DTLS stack, and has no crypto partition")
        if side and self.targets.shares_console(side) and name in self._agents:
            self.run_parts.close()
            self._agents.pop(name).close()
        if side not in self._supervisors:
            self._supervisors[side] = self.targets.supervisor(name, side)
            self._parts.callback(self._supervisors[side].close)
        return self._supervisors[side]

    @property
    def certificate_agent(self) -> Agent:
        """An agent on the PC, for the rig's own errands: certificates, and rehearsals."""
        return self._agent("the rig's own agent", LocalTransport, RememberingAgent)

    @property
    def namespaces(self) -> "Namespaces":
        if self._namespaces is None:
            from aerorig.targets.namespaces.pair import Namespaces

            self._namespaces = self._parts.enter_context(closing(Namespaces()))
        return self._namespaces

    @property
    def can_be_copied(self) -> bool:
        """Whether it is all simulated on this PC, so that copies of it can run at once."""
        kept = ("name", "link", "item", "lacks", "waivers", "policy", "jobs")
        plain = BenchFile(**{name: getattr(self.file, name) for name in kept})
        return (
            dict(self.file.model_copy(update={"clock": None})) == dict(plain)
            and not self.file.real_time
        )

    def mode(self, link: Link) -> str:
        """Say what carries a link, as results put it."""
        if isinstance(link, PacketLink):
            self.radios.allow_simulation(link.name)
            return PACKET_MODE
        self.radios.require_attenuator(link)
        if link.name not in self.radios.findings:  # A plug-in's, which has no radios.
            self.radios.allow_simulation(link.name)
            return "loopback"
        return self.radios.mode(link.name)

    def fit(self, link: Link) -> Link:
        """Give a link on radios the timing that their host needs, where none has been set."""
        if isinstance(link, PacketLink) or self.mode(link) == "loopback":
            return link
        return with_defaults(link, tx_lead_s=DEFAULT_LEAD_S, prepare_s=REAL_TIME_PREPARE_S)

    def clock(self, link: Link, needs_wall: str | None = None) -> Clock:
        """End the last run, and start the clock of the next, once any radios of its are ready."""
        self.run_parts.close()
        clock: Clock
        if isinstance(link, PacketLink) or self.mode(link) == "loopback":
            clock = self.clocks.start(needs_wall)
        else:
            clock = self.radios.clock(link)
        if isinstance(clock, WallClock | SharedClock):
            self.run_parts.callback(clock.close)
        return clock

    def clock_reason(self, link: Link) -> str | None:
        return "the link is on radios" if self.mode(link).endswith("radio") else self.clocks.reason

    def air(self, link: RadioLink, scheduler: Scheduler, seed: int) -> Air:
        if self.mode(link) != "loopback":
            return self.radios.air(link, scheduler, seed)
        if link.waveform not in self._modems:
            self._modems[link.waveform] = self._start_modem(link.waveform)
        return LoopbackAir(self._modems[link.waveform], link.propagation, scheduler, seed)

    def describe(self, *, with_targets: bool = True) -> dict[str, Any]:
        """Name everything that a seeded run's bytes and times depend on, besides its settings."""
        sides = SIDES if with_targets else ()
        targets: dict[str, Any] = {side: self.describe_target(side) for side in sides}
        return {"name": self.file.name, **targets, "radios": self.radios.describe(), **self._build}

    def describe_target(self, side: Side) -> dict[str, Any]:
        if stack := self.file.black_boxes.get(side):
            program = stack.describe_stack(self.host(side))
            on_a_board = side in self.targets.boards and stack.command
            return program | (self._hosts[side].facts if on_a_board else {})
        return self.stepper(side).describe()

    @cached_property
    def _build(self) -> dict[str, Any]:
        with as_bench_fault():
            from aeromodem.build import describe_build

        plug_ins = {"link_plugins": PLUG_INS} if PLUG_INS else {}
        return {"aerorig": version("aerorig"), **describe_build(), **plug_ins}

    def _agent(
        self, name: str, connect: Callable[[], Transport], kind: type[Agent] = Agent
    ) -> Agent:
        if name not in self._agents:
            self._agents[name] = kind(name, connect())
            self._parts.callback(self._agents[name].close)
        return self._agents[name]

    def _start_modem(self, waveform_name: str) -> "Loopback":
        with as_bench_fault():
            from aeromodem.loopback import Loopback
            from aeromodem.waveforms import waveform
        return self._parts.enter_context(Loopback(waveform(waveform_name)))
