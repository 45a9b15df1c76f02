"""Keeps UHD in a child process, so that a driver that aborts or hangs takes nothing with it."""

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from multiprocessing import Pipe
from multiprocessing.reduction import recv_handle
from typing import TYPE_CHECKING, Any

from aeromodem.bursts import Heard
from aeromodem.errors import RadioError
from aeromodem.usrp import serve
from aeromodem.usrp.emulator import in_own_network
from aeromodem.usrp.settings import RadioSettings

if TYPE_CHECKING:
    from aeromodem.usrp.transmit import Transmission
    from aeromodem.waveforms import Samples, Waveform

PATIENCE_S = 120.0
"""Loading a B2xx's FPGA image is the slowest thing that it is asked for."""
_KEPT_OUTPUT_BYTES = 20_000


class RadioProcess:
    """It finds radios, and opens at most one pair. Closing it closes them."""

    def __init__(self, *, own_network: bool = False) -> None:
        self.own_network = own_network
        self.now_s = 0.0
        """The open pair's time at its latest answer."""
        self._output = tempfile.TemporaryFile()  # noqa: SIM115 - it is read after the child's end
        self._pipe, theirs = Pipe()
        command = [sys.executable, "-P", "-m", serve.__name__, str(theirs.fileno())]
        with theirs:
            # In a session of its own, Ctrl-C reaches only the rig, which ends it in good order.
            self._child = subprocess.Popen(
                in_own_network(*command) if own_network else command,
                stdin=subprocess.DEVNULL,
                stdout=self._output,
                stderr=self._output,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )

    @property
    def alive(self) -> bool:
        return not self._pipe.closed

    @property
    def output(self) -> str:
        """The end of what UHD and GNU Radio have printed."""
        first = max(0, os.fstat(self._output.fileno()).st_size - _KEPT_OUTPUT_BYTES)
        return os.pread(self._output.fileno(), _KEPT_OUTPUT_BYTES, first).decode(errors="replace")

    def close(self) -> None:
        self._pipe.close()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._child.wait(serve.CLOSING_S)
        self._child.kill()
        self._child.wait()

    def find(self, arguments: str) -> list[dict[str, str]]:
        found: list[dict[str, str]] = self.ask("find", arguments)
        return found

    def ask(self, name: str, *arguments: object) -> Any:
        try:
            self._pipe.send((name, arguments))
            if not self._pipe.poll(PATIENCE_S):
                raise RadioError(f"the radios' driver has not answered for {PATIENCE_S:g} s")
            answer, error, self.now_s = self._pipe.recv()
        except (EOFError, OSError):
            raise self._death() from None
        except BaseException:  # Its answer would be taken for the next one's.
            self.close()
            raise
        if error:
            raise error
        return answer

    def take_descriptor(self) -> int:
        try:
            return recv_handle(self._pipe)
        except (EOFError, OSError):
            raise self._death() from None

    def _death(self) -> RadioError:
        self.close()
        # GNU Radio follows the cause of an abort with the addresses of a backtrace.
        lines = (each.strip() for each in reversed(self.output.splitlines()))
        last = next((each for each in lines if each and not each.startswith("0x")), "")
        code = self._child.returncode
        if self.own_network and last.startswith(("unshare:", "sh:", "RTNETLINK")):
            return RadioError(
                f"the emulator can't have a network namespace of its own ({last}): allow user "
                "namespaces or run as root, and install iproute2"
            )
        how = f"was ended by {signal.Signals(-code).name}" if code < 0 else f"exited with {code}"
        return RadioError(
            f"the radios' driver {how}{f' ({last})' if last else ''}: check each radio's power, "
            "and its USB or network cable"
        )


class RemotePair:
    """A RadioPair in such a process. Each method is that class's."""

    def __init__(
        self,
        process: RadioProcess,
        waveform: "Waveform",
        settings: Mapping[str, RadioSettings],
        *,
        stepped: bool = False,
    ) -> None:
        self.waveform = waveform
        self.stepped = stepped
        self._process = process
        self.facts: dict[str, Any] = process.ask("open", waveform.name, settings, stepped)
        self.descriptors = {name: process.take_descriptor() for name in settings}

    def close(self) -> None:
        self._process.close()
        while self.descriptors:
            os.close(self.descriptors.popitem()[1])

    @property
    def now_s(self) -> float:
        return self._process.now_s if self.stepped else time.monotonic()

    def send(self, name: str, transmission: "Transmission") -> None:
        self._process.ask("send", name, transmission)

    def poll(self, name: str) -> Heard:
        heard: Heard = self._process.ask("poll", name)
        return heard

    def excerpt(self, name: str, from_s: float, to_s: float) -> "tuple[float, Samples] | None":
        found: tuple[float, Samples] | None = self._process.ask("excerpt", name, from_s, to_s)
        return found

    def blank(self, from_s: float, to_s: float) -> None:
        self._process.ask("blank", from_s, to_s)

    def attenuated(self, attenuator_db: float, began_s: float) -> None:
        self._process.ask("attenuated", attenuator_db, began_s)

    def wait(self, until_s: float) -> None:
        self._process.ask("wait", until_s)

    def pass_time(self, until_s: float) -> None:
        self._process.ask("pass_time", until_s)

    def watch(self) -> None:
        self._process.ask("watch")

    def confirm(self) -> None:
        self._process.ask("confirm")

    def clear(self) -> None:
        self._process.ask("clear")

    def frequency_error_ppm(self) -> float:
        return float(self._process.ask("frequency_error_ppm"))

    def fallen_db(self, receiver: str) -> float:
        return float(self._process.ask("fallen_db", receiver))

    def is_stale(self) -> bool:
        return bool(self._process.ask("is_stale"))

    def retune(self) -> None:
        self._process.ask("retune")
