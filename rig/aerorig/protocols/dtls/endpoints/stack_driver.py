"""Starts and stops a user's own stack, and moves bytes to and from it. It judges nothing."""

import time
from collections.abc import Callable, Collection
from contextlib import ExitStack

from aerorig.core.clock import SharedClock, WallClock
from aerorig.core.errors import BenchError
from aerorig.core.ids import Side
from aerorig.core.scheduler import Procedure, Wait
from aerorig.network.run import Run
from aerorig.protocols.dtls.endpoints.base import Wiring
from aerorig.protocols.dtls.endpoints.hooks import Hooks
from aerorig.protocols.dtls.endpoints.pace import Pace
from aerorig.protocols.dtls.endpoints.program import Placeholders, Program, reserve_address
from aerorig.protocols.dtls.endpoints.stack_port import StackPort
from aerorig.protocols.dtls.plan import Plan
from aerorig.targets.local_host import LocalHost
from aerorig.targets.udp import Address, second_address

_BIND_POLL_S = 0.02
_UNBIND_POLLS = 250


class StackDriver:
    port: StackPort

    def __init__(
        self,
        side: Side,
        run: Run,
        wiring: Wiring,
        plan: Plan,
        take: Callable[[list[bytes], bytes], None],
    ) -> None:
        """`take` is given the stack's datagrams, and what it prints."""
        clock, file = wiring.scheduler.clock, run.bench.file
        assert isinstance(clock, WallClock | SharedClock)
        self._side, self._clock, self._take = side, clock, take
        self._stack = stack = file.target(side)
        self._host, pc = run.bench.host(side), LocalHost(file.folder)
        self._pc = pc
        self._files_host = self._host if stack.command or stack.keylog else pc
        self._given = Placeholders(side, stack, self._host if stack.command else pc, plan)
        self.program = Program(side, "command", self._host, wiring.record)
        self._hooks = Hooks(side, stack, pc, wiring, self._given)
        self._pace = Pace(side, run, wiring, plan, self._collect, self._pass_on)
        self._parts = ExitStack()
        self._server: Address | None = None
        self._old_port: StackPort | None = None
        self._watched: set[int] = set()
        self._datagrams: list[bytes] = []
        self._output = b""
        self._cpu_from_ns: int | None = None
        self._cpu_to_ns: int | None = None

    @property
    def busy(self) -> bool:
        return self._pace.busy

    @property
    def handshake_cpu_ns(self) -> int | None:
        """A client's counts from its start, and a server's from the first datagram to it."""
        to_ns = self._cpu_to_ns or self._pace.cpu_ns
        from_ns = 0 if self._side == "client" else self._cpu_from_ns
        return None if to_ns is None else to_ns - (to_ns if from_ns is None else from_ns)

    @property
    def flooded(self) -> bool:
        return any(each.flooded for each in self._ports)

    @property
    def heard_s(self) -> float:
        return max(each.heard_s or 0 for each in self._ports)

    @property
    def is_stuck(self) -> bool:
        local, peer = self.program.local, self.port.peer
        return bool(local and peer and local.status is None and self._pc.has_unread(peer.port))

    @property
    def _ports(self) -> list[StackPort]:
        return [*filter(None, [self._old_port]), self.port]

    def end_handshake(self) -> None:
        self._cpu_to_ns = self._cpu_to_ns or self._pace.cpu_ns

    def prepare(self) -> None:
        self._given.prepare(self._parts)
        if self._side == "server":
            self._server = self._stack.address or reserve_address(self._host, self._parts)
        self._open_port()
        self._parts.callback(lambda: self.port.close())

    def bring_up(self) -> Procedure[None]:
        """Reset a device. Start a server, and wait until it has bound its port or has crashed."""
        yield from self._hooks.reset()
        if not (server := self._server):
            return
        for each in self._ports:
            each.forget()
        if self._stack.command:
            if server.port in self._host.udp_ports():
                raise BenchError(f"the server can't be started: UDP port {server.port} is in use")
            self._launch(server)
            yield from self._await_port(server.port)
        self.port.connect(server)
        self._listen()

    def start_client(self) -> None:
        self.port.forget()  # Whatever came before the link was up is too early.
        if self._stack.command:
            self._launch(self.port.address)
        self._hooks.trigger()
        self._listen()

    def stop(self) -> None:
        """End it, and drop its last words. `bring_up` starts it again."""
        self._stop_listening()
        self.program.kill()
        self._pace.close()
        self.program.close()
        self._datagrams, self._output, self._cpu_from_ns, self._cpu_to_ns = [], b"", None, None
        if not self._server:  # The next client sends from another port.
            self.port.close()
            self._open_port()
        for _ in range(_UNBIND_POLLS if self._stack.command else 0):
            if not (self._server and self._server.port in self._host.udp_ports()):
                break
            time.sleep(_BIND_POLL_S)  # What a wrapper script started is still dying.

    def change_port(self) -> bool:
        """Send to a server from a new port, and if possible a new host.

        Its answers to the one before still count.
        """
        if not self._server:
            return False
        self._stop_listening()
        if self._old_port:
            self._old_port.close()
        self._old_port = self.port
        self._parts.callback(self._old_port.close)
        self._open_port(second_address(self._server.host))
        self.port.connect(self._server)
        self.port.heard_s = self._old_port.heard_s
        self._pace.admit(self.port.address.port)
        self._listen()
        return True

    def hand_over(self, datagram: bytes) -> None:
        if self._cpu_from_ns is None:
            self._cpu_from_ns = self._pace.cpu_ns
        with self._pace.step():
            self.port.send(datagram)

    def write(self, message: bytes) -> None:
        with self._pace.step():
            self.program.write(message)

    def read_output(self) -> None:
        if not self._pace.holds:
            self._collect()
            self._pass_on()

    def look(self) -> int | None:
        """Take what it has sent and printed, and give the exit status that it had before that."""
        status = self.program.status
        self.read_output()
        self._hooks.look(heard=self.port.connected)
        return status

    def keylog(self) -> bytes:
        return self._files_host.read(self._given.keylog) if self._given.keylog else b""

    def silence(self, what: str) -> BenchError:
        return self.program.fault(what) if self._stack.command else self._hooks.silence(what)

    def close(self) -> None:
        self._stop_listening()
        with self._parts:
            self._pace.close()
            self.program.close()
            self._hooks.close()

    def _open_port(self, source: Address | None = None) -> None:
        facing = self._server.host if self._server else self._host.address
        own, is_ours = source if self._server else self._stack.address, bool(self._stack.command)
        self.port = StackPort(self._side, self._clock, facing, own, hears_anyone=is_ours)

    def _launch(self, address: Address, *, with_library: bool = True) -> None:
        words = self._given.fill(self._stack.command or (), address)
        environment = self._pace.environment(self.port.address.port)
        self.program.start(words, environment, watch_wrapper=with_library)
        if self.program.local:
            self._pace.adopt(self.program.local.group)
        library = self._pace.library_path
        if self._pace.holds and library and self.program.has_printed(library):
            self._pace.give_up("can't load the rig's library")  # The loader has said so.
            if self.program.status is not None:
                self.program.close()
                self._launch(address, with_library=False)

    def _await_port(self, port: int) -> Procedure[None]:
        program, patience_s = self.program, self._stack.patience_s
        give_up_s = self._clock.now_s + patience_s
        while port not in self._host.udp_ports():
            self.read_output()
            if program.crashed:
                return
            if program.status is not None:
                raise program.fault(program.ending)
            if self._clock.now_s > give_up_s:
                raise program.fault(f"did not open UDP port {port} in {patience_s:g} s")
            yield Wait(lambda: False, self._clock.now_s + _BIND_POLL_S)

    def _listen(self) -> None:
        output = self.program.local.output_file if self.program.local else None
        self._watched = {each.fileno() for each in self._ports} | ({output} if output else set())
        for file in self._watched:
            self._clock.watch(file, self.read_output)

    def _stop_listening(self, but: Collection[int] = ()) -> None:
        for file in self._watched.difference(but):
            self._clock.unwatch(file)
            self._watched.remove(file)

    def _collect(self) -> bool:
        is_heard = (self.port.connected or not self._server) and not self.flooded
        datagrams = [each for port in self._ports if is_heard for each in port.receive()]
        output = self.program.read()
        self._datagrams += datagrams
        self._output += output
        if self.flooded:
            self._datagrams = []
            self.program.kill()
            self._stop_listening()
        elif self.program.local and not self.program.local.output_file:
            self._stop_listening(but=[each.fileno() for each in self._ports])
        return bool(datagrams or output)

    def _pass_on(self) -> None:
        datagrams, output, self._datagrams, self._output = self._datagrams, self._output, [], b""
        self._take(datagrams, output)
