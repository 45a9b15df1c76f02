"""Starts a user's own TLS stack, and joins it to its namespace. It judges nothing."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path

from aerorig.bench.bench import Bench
from aerorig.core.errors import BenchError
from aerorig.core.ids import Side
from aerorig.core.scheduler import Procedure, Wait
from aerorig.protocols.dtls.endpoints.base import Wiring
from aerorig.protocols.dtls.endpoints.hooks import Hooks
from aerorig.protocols.dtls.endpoints.program import Placeholders, Program, free_address
from aerorig.protocols.dtls.plan import Plan
from aerorig.protocols.tls.sockets import Relay, connect_to, inner_socket, listen_facing
from aerorig.targets.host import Host, listening_ports
from aerorig.targets.local_host import LocalHost, LocalProcess
from aerorig.targets.namespaces.pair import Namespace
from aerorig.targets.udp import Address

_LISTEN_POLL_S = 0.02


class _InNamespace(LocalHost):
    def __init__(self, folder: Path, namespace: Namespace) -> None:
        super().__init__(folder)
        self._namespace = namespace

    def tcp_ports(self) -> set[int]:
        """The link carries IPv6, so a program that listens only for IPv4 can't be reached."""
        return listening_ports(self._namespace.read("net/tcp6"))

    @contextmanager
    def run(
        self, arguments: Sequence[str], environment: Mapping[str, str] | None = None
    ) -> Iterator[LocalProcess]:
        if not self.find(arguments[0]).exists():
            raise BenchError(f"can't start {arguments[0]}: No such file or directory")
        with super().run([*self._namespace.enter, "--", *arguments], environment) as process:
            yield process


class Launcher:
    """A command on this PC runs in the namespace. Any other stack is reached through a relay."""

    def __init__(
        self, side: Side, bench: Bench, wiring: Wiring, plan: Plan, namespace: Namespace
    ) -> None:
        self._side, self._namespace, self._scheduler = side, namespace, wiring.scheduler
        self._stack = stack = bench.file.target(side)
        self._is_inside = bool(stack.command) and stack.kind == "local"
        pc = LocalHost(bench.file.folder)
        self._host: Host = (
            _InNamespace(bench.file.folder, namespace) if self._is_inside else bench.host(side)
        )
        self._files_host = self._host if stack.command or stack.keylog else pc
        self._given = Placeholders(side, stack, self._host if stack.command else pc, plan)
        self.program = Program(side, "command", self._host, wiring.record)
        self.hooks = Hooks(side, stack, pc, wiring, self._given)
        self._server = Address(*wiring.record.opened.addresses["server"])
        self._relay: Relay | None = None
        self._parts = ExitStack()
        self.address = self._server
        """Where its server listens, or its client connects to."""

    @property
    def unreachable(self) -> str | None:
        return self._relay.failure if self._relay else None

    @property
    def logs_keys(self) -> bool:
        return self._given.keylog is not None

    def prepare(self) -> Procedure[None]:
        """Reset a device. Start a server, and wait until it listens or has crashed."""
        self._given.prepare(self._parts)
        yield from self.hooks.reset()
        if not self._is_inside:
            self._set_relay_up()
        if self._side == "server" and self._stack.command:
            self._launch()
            yield from self._await_port()

    def start_client(self) -> None:
        if self._relay:
            self._relay.start()
        if self._stack.command:
            self._launch()
        self.hooks.trigger()

    def keylog(self) -> bytes:
        return self._files_host.read(self._given.keylog) if self._given.keylog else b""

    def close(self) -> None:
        with self._parts:
            self.program.close()
            self.hooks.close()

    def _set_relay_up(self) -> None:
        inner = self._parts.enter_context(inner_socket(self._namespace, self._side, self._server))
        if self._side == "server":
            self.address = self._stack.address or free_address(self._host)
            relay = Relay("server", inner, self._server, partial(connect_to, self.address))
            relay.start()
        else:
            outer = listen_facing(self._host.address, self._stack.address)
            self.address = Address(*outer.getsockname()[:2])
            relay = Relay("client", inner, self._server, outer)
        self._relay = self._parts.enter_context(closing(relay))

    def _launch(self) -> None:
        words = self._given.fill(self._stack.command or (), self.address)
        self.program.start(words, watch_wrapper=True)

    def _await_port(self) -> Procedure[None]:
        program, patience_s, port = self.program, self._stack.patience_s, self.address.port
        give_up_s = self._scheduler.now_s + patience_s
        while port not in self._host.tcp_ports():
            program.read()
            if program.crashed:
                return
            if program.status is not None:
                raise program.fault(program.ending)
            if self._scheduler.now_s > give_up_s:
                family = " for IPv6" if self._is_inside else ""
                raise program.fault(f"did not open TCP port {port}{family} in {patience_s:g} s")
            yield Wait(lambda: False, self._scheduler.now_s + _LISTEN_POLL_S)
