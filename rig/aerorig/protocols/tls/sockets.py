"""A side's TCP socket in its namespace, and the relay for a program that can't hold that itself."""

import socket
import threading
from collections.abc import Callable
from contextlib import closing, suppress

from aerorig.core.errors import BenchError
from aerorig.core.ids import Side
from aerorig.targets.namespaces.pair import Namespace
from aerorig.targets.udp import Address, UdpPort

_PIECE_BYTES = 1 << 16
_CONNECT_S = 10.0


def inner_socket(namespace: Namespace, side: Side, server: Address) -> socket.socket:
    """A server's listens at `server`. A client's has yet to be connected."""
    inner = namespace.tcp_socket()
    inner.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if side == "server":
        inner.bind(server)
        inner.listen()
    return inner


def listen_facing(host: str, at: Address | None = None) -> socket.socket:
    """Listen at `at`, or else on a free port of the one address of this PC that leads to `host`."""
    try:
        if at is None:
            with closing(UdpPort.facing(host)) as finder:
                at = Address(finder.address.host, 0)
        return socket.create_server(at, family=at.family)
    except OSError as error:
        place = f"at {at}" if at else f"for {host}"
        raise BenchError(f"the rig can't listen {place}: {error.strerror}") from None


def connect_to(address: Address) -> socket.socket:
    return socket.create_connection(address, _CONNECT_S)


class Relay:
    """Passes a TLS stream between a namespace's socket and a program on another machine.

    So the TCP that crosses the link is this PC's, whatever that machine has.
    """

    def __init__(
        self,
        side: Side,
        inner: socket.socket,
        server: Address,
        outer: socket.socket | Callable[[], socket.socket],
    ) -> None:
        """`outer` is where the program connects to, or else makes a connection to it."""
        self.failure: str | None = None
        """Why the program could not be reached."""
        self._side, self._inner, self._server, self._outer = side, inner, server, outer
        self._sockets = [inner, *([outer] if isinstance(outer, socket.socket) else [])]
        self._thread: threading.Thread | None = None

    def start(self, then: Callable[[], None] = lambda: None) -> None:
        """A client's opens the connection across the link, as soon as its program is there.

        Another thread calls `then` once both connections are open, or one has failed.
        """
        self._thread = threading.Thread(target=self._run, args=(then,), name="relay", daemon=True)
        self._thread.start()

    def close(self) -> None:
        for each in self._sockets:
            _shut(each, socket.SHUT_RDWR)
        if self._thread:
            self._thread.join(_CONNECT_S)
        for each in self._sockets:
            each.close()

    def _run(self, then: Callable[[], None]) -> None:
        try:
            inner, outer = self._join()
        except OSError:
            for each in self._sockets:
                _shut(each, socket.SHUT_RDWR)
            return
        finally:
            then()
        back = threading.Thread(target=_pump, args=(inner, outer), daemon=True)
        back.start()
        _pump(outer, inner)
        back.join()

    def _join(self) -> tuple[socket.socket, socket.socket]:
        if self._side == "server":
            return self._keep(self._inner.accept()[0]), self._reach_program()
        outer = self._reach_program()
        self._inner.connect(self._server)
        return self._inner, outer

    def _reach_program(self) -> socket.socket:
        try:
            outer = self._outer
            return self._keep(outer.accept()[0] if isinstance(outer, socket.socket) else outer())
        except OSError as error:
            self.failure = error.strerror or str(error)
            raise

    def _keep(self, connection: socket.socket) -> socket.socket:
        self._sockets.append(connection)
        connection.settimeout(None)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return connection


def _pump(source: socket.socket, sink: socket.socket) -> None:
    with suppress(OSError):
        while piece := source.recv(_PIECE_BYTES):
            sink.sendall(piece)
    _shut(sink, socket.SHUT_WR)


def _shut(connection: socket.socket, how: int) -> None:
    with suppress(OSError):
        connection.shutdown(how)
