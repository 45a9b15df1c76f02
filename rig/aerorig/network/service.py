"""What carries an aircraft's messages for a whole flight, over whichever link it has."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from random import Random

from aerorig.core.ids import SIDES, Side
from aerorig.core.seeds import derive_seed
from aerorig.events import Addresses
from aerorig.network.datalink import DataLink
from aerorig.network.path import Path, addresses
from aerorig.network.run import Ends, Run

_PLAIN_ROOM_BYTES = 1200
"""As the MTU of a default DTLS profile."""


class Service(ABC):
    """A message waits until its sender has a link and a session. That wait counts in its time."""

    def __init__(self, run: Run, ends: Ends) -> None:
        self.on_message: Callable[[Side, bytes], None] = lambda receiver, message: None
        self.run, self.ends = run, ends
        self.link: DataLink | None = None
        self._outboxes: dict[Side, dict[bytes, None]] = {side: {} for side in SIDES}
        self._address_changes = self._ports_used = 0

    def send(self, side: Side, messages: Iterable[bytes]) -> None:
        self._outboxes[side] |= dict.fromkeys(messages)
        self.flush()

    def holds(self, side: Side, message: bytes) -> bool:
        return message in self._outboxes[side]

    def withdraw(self, message: bytes) -> None:
        for outbox in self._outboxes.values():
            outbox.pop(message, None)

    def flush(self) -> None:
        for side, outbox in self._outboxes.items():
            while outbox and self.link and self.link.is_up(side) and self._is_ready(side):
                del outbox[message := next(iter(outbox))]
                self._emit(side, message)

    def use(self, link: DataLink, *, moved: bool, new_address: bool) -> None:
        """Take the link that the aircraft has now. It has `moved` if that is of another kind."""
        self.link = link
        self._address_changes += new_address
        self._follow(link, moved, new_address)
        self.flush()

    def write(self, random: Random, size: int) -> bytes:
        """Make up a message that both sides can carry."""
        return random.randbytes(size)

    def prepare(self, *, entering: bool) -> None:  # noqa: B027
        """Do off the air what happened before the aircraft came. It takes under a second."""

    def doubt(self, since_s: float) -> None:  # noqa: B027
        """Take note that the aircraft has waited in vain since then to hear from the server."""

    def close(self) -> None:
        self.link = None

    @abstractmethod
    def room(self, side: Side) -> int:
        """Give the size of the largest message."""

    @abstractmethod
    def _follow(self, link: DataLink, moved: bool, new_address: bool) -> None: ...

    @abstractmethod
    def _is_ready(self, side: Side) -> bool: ...

    @abstractmethod
    def _emit(self, side: Side, message: bytes) -> None: ...

    def _open_path(self, protocol: str, link: DataLink) -> Path:
        """Each path has a port of its own, at the aircraft's present address."""
        seed = derive_seed(self.run.seed, self.ends["client"].id, self._address_changes)
        ends: Addresses = addresses(seed)
        host, first_port = ends["client"]
        ends["client"] = host, first_port + self._ports_used % (2**16 - first_port)
        self._ports_used += 1
        return self.run.open_path_at(protocol, link, ends)


class PlainService(Service):
    """UDP with no security, which is what DTLS is compared with."""

    _path: Path | None = None

    def room(self, side: Side) -> int:
        return _PLAIN_ROOM_BYTES

    def _follow(self, link: DataLink, moved: bool, new_address: bool) -> None:
        if self._path and not new_address:
            self._path.move_to(link)
            return
        self._path = self._open_path("plain", link)
        self._path.receivers = {
            "client": lambda message: self.on_message("client", message),
            "server": lambda message: self.on_message("server", message),
        }

    def _is_ready(self, side: Side) -> bool:
        return True

    def _emit(self, side: Side, message: bytes) -> None:
        assert self._path
        self._path.send(side, message)
