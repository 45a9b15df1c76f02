"""One side's applications and the partition that serves them: what ARINC 653 calls a module."""

from collections.abc import Sequence
from dataclasses import dataclass

from aerorig.bench.bench import Bench
from aerorig.core.errors import BenchError, UsageError
from aerorig.core.ids import SIDES, Side
from aerorig.core.seeds import derive_seed
from aerorig.events import PartitionChanged
from aerorig.events.log import EventLog
from aerorig.protocols.sealed.suites import SUITES, PartitionSettings, Suite
from aerorig.targets.supervisor import Obeyed, PartitionState, Role, Signal, Supervisor


class ApplicationError(Exception):
    """An application could not do as it was told. That is a result, and no fault of the bench."""


@dataclass(frozen=True)
class Opening:
    """What `open` returned for a whole message: the plaintext, or nothing."""

    plaintext: bytes | None
    cpu_s: float


class Module:
    def __init__(self, bench: Bench, side: Side, log: EventLog, pairs: int = 1) -> None:
        """Start `pairs` senders and as many receivers, in place of whatever ran on that side."""
        self.side = side
        self._bench = bench
        self._log = log
        self._settings: PartitionSettings | None = None
        self._supervisor = bench.supervisor(side)
        roles: list[Role] = ["sender", "receiver"]
        self._supervisor.boot(roles * pairs)
        self._boot = self._supervisor.boots
        self.applications = [
            Application(self, number, role) for number, role in enumerate(roles * pairs)
        ]
        self.started = self._supervisor.status().applications
        """What the applications were at first."""

    @property
    def supervisor(self) -> Supervisor:
        supervisor = self._bench.supervisor(self.side)
        if supervisor is not self._supervisor or supervisor.boots != self._boot:
            raise UsageError(
                f"the {self.side}'s applications have gone, as they do after a bench fault, a "
                "later start, or a handshake over the same console; start them again"
            )
        return supervisor

    @property
    def settings(self) -> PartitionSettings:
        if self._settings is None:
            raise UsageError(f"no partition has been loaded on the {self.side}")
        return self._settings

    @property
    def suite(self) -> Suite:
        return SUITES[self.settings.suite]

    @property
    def state(self) -> PartitionState:
        _ = self.settings
        state = self.supervisor.status().partition
        assert state
        return state

    def application(self, role: Role, pair: int = 1) -> "Application":
        found = [each for each in self.applications if each.role == role]
        if not 1 <= pair <= len(found):
            raise UsageError(f"the {self.side} has {role}s 1 to {len(found)}, and no {role} {pair}")
        return found[pair - 1]

    def load(self, settings: PartitionSettings, seed: int | None) -> PartitionState:
        """Replace the partition. Without a seed, its keys come from the target's system."""
        if self._settings:
            self.unload()
        own_seed = None if seed is None else derive_seed(seed, "partition", self.side)
        state = self.supervisor.load(own_seed, **settings.model_dump())
        self._settings = settings
        for each in self.applications:
            each.forget_key()
        return self._note(state)

    def unload(self) -> PartitionState:
        _ = self.settings
        return self._note(self.supervisor.unload())

    def signal(self, signal: Signal) -> PartitionState:
        _ = self.settings
        self.supervisor.signal(signal)
        return self._note(self.state)

    def _note(self, state: PartitionState) -> PartitionState:
        settings = self.settings.model_dump()
        self._log.write(PartitionChanged(side=self.side, settings=settings, state=dict(state)))
        return state


class Application:
    """Its methods raise ApplicationError if it, or its partition, has ended or refuses."""

    def __init__(self, module: Module, number: int, role: Role) -> None:
        self.module = module
        self.number = number
        self.role = role
        self._key: bytes | None = None
        self._trusted: bytes | None = None

    @property
    def key(self) -> bytes:
        """Its public key. The rig hands these over itself, so they never cross a link."""
        if self._key is None:
            self._key = bytes.fromhex(self._order("setup").report.key)
        return self._key

    def forget_key(self) -> None:
        self._key = None

    def seal(self, recipient: bytes, plaintext: bytes, mtu: int) -> tuple[list[bytes], float]:
        """Give the datagrams, and the partition's CPU time."""
        self._prepare(recipient)
        sent = self._order("send", plaintext=plaintext.hex(), mtu=mtu)
        return list(map(bytes.fromhex, sent.report.datagrams)), sum(sent.cpu_ns) / 1e9

    def open(self, sender: bytes, datagrams: Sequence[bytes]) -> Opening:
        self._prepare(sender)
        received = self._order("receive", datagrams=[each.hex() for each in datagrams])
        if not received.report.opened:
            raise ApplicationError(f"{self}: its datagrams make no whole message")
        if len(received.report.opened) != 1 or len(received.cpu_ns) != 1:
            raise BenchError(f"{self} did not call `open` once for one message")
        text = received.report.opened[0]
        return Opening(None if text is None else bytes.fromhex(text), received.cpu_ns[0] / 1e9)

    def __str__(self) -> str:
        return f"the {self.module.side}'s {self.role} {self.number // 2 + 1}"

    def _prepare(self, peer: bytes) -> None:
        _ = self.key
        if peer != self._trusted:
            self._order("trust", key=peer.hex())
            self._trusted = peer

    def _order(self, do: str, **fields: object) -> Obeyed:
        obeyed = self.module.supervisor.order(self.number, do, **fields)
        if obeyed.report.error:
            raise ApplicationError(f"{self}: {obeyed.report.error}")
        return obeyed


def start_modules(
    bench: Bench, log: EventLog, settings: PartitionSettings, seed: int
) -> dict[Side, Module]:
    """Give each side one sender, one receiver and this partition."""
    modules = {side: Module(bench, side, log) for side in SIDES}
    for module in modules.values():
        module.load(settings, seed)
    return modules
