"""The radios' process. It does what the rig asks, and stops transmitting when the rig has gone."""

import select
import signal
import sys
import threading
from collections.abc import Mapping
from multiprocessing.connection import Connection
from multiprocessing.reduction import send_handle
from typing import TYPE_CHECKING, Any, NoReturn

from aeromodem.usrp.settings import RadioSettings

if TYPE_CHECKING:
    from aeromodem.usrp.pair import RadioPair

CLOSING_S = 10
"""A driver that takes longer than this to let go of its radio is killed."""
_REST_S = 1.0


class Server:
    """GNU Radio is imported on demand, so that its absence is an answer like any other."""

    def __init__(self, rig: Connection) -> None:
        self._rig = rig
        self.pair: RadioPair | None = None

    def serve(self) -> NoReturn:
        while True:
            while not self._rig.poll(_REST_S):
                if self.pair:
                    self.pair.rest()
            name, arguments = self._rig.recv()
            answer: tuple[Any, Exception | None]
            try:
                answer = getattr(self.pair or self, name)(*arguments), None
            except Exception as error:
                answer = None, error
            self._rig.send((*answer, self.pair and self.pair.now_s))
            if name == "open" and self.pair:
                for descriptor in self.pair.descriptors.values():
                    send_handle(self._rig, descriptor, 0)

    def find(self, arguments: str) -> list[dict[str, str]]:
        from aeromodem.usrp import device

        return device.find(arguments)

    def open(self, name: str, settings: Mapping[str, RadioSettings], stepped: bool) -> Any:
        from aeromodem.usrp.pair import RadioPair
        from aeromodem.waveforms import waveform

        self.pair = RadioPair(waveform(name), settings, stepped=stepped)
        return self.pair.facts


def main(descriptor: int) -> None:
    server = Server(Connection(descriptor))
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, _end)
    threading.Thread(target=_await_hang_up, args=[descriptor], daemon=True).start()
    try:
        try:
            server.serve()
        except (EOFError, ConnectionError):
            threading.Event().wait()  # for the signal, which must not come in mid-close
    finally:
        if server.pair:
            server.pair.close()


def _await_hang_up(descriptor: int) -> None:
    """The kernel closes the rig's end however the rig ends, even in the middle of a request."""
    watcher = select.poll()
    watcher.register(descriptor, select.POLLRDHUP)
    watcher.poll()
    signal.alarm(CLOSING_S)
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)


def _end(*_: object) -> NoReturn:
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    signal.alarm(CLOSING_S)
    raise SystemExit


if __name__ == "__main__":
    main(int(sys.argv[1]))
