"""The emulator of N210s on the network: knowing one, starting it, and stepping its time."""

import ipaddress
import os
import select
import subprocess
from collections.abc import Mapping, Sequence

from aeromodem.errors import RadioError
from aeromodem.usrp import virtual

ADDRESSES = ipaddress.IPv4Network("127.210.0.0/16")
"""An N210 at one of these is emulated by the rig itself."""
NAME = "aerorig-emulator"
"""What an emulated radio's EEPROM calls it."""
_SRAM_BYTES = 2**20
_PATIENCE_S = 60.0


def is_emulated(arguments: Mapping[str, str]) -> bool:
    try:
        address = ipaddress.IPv4Address(arguments.get("addr", ""))
    except ValueError:
        return False
    return arguments.get("type") == "usrp2" and address in ADDRESSES


def in_own_network(*command: str) -> list[str]:
    """Gives a command that runs in a new network namespace, which has only a loopback interface.

    UHD resolves no address on a host that has none but 127.0.0.1, so it is given another.
    """
    unshare = ["unshare", "--net", *([] if os.geteuid() == 0 else ["--map-root-user"])]
    script = 'PATH="$PATH:/usr/sbin"; ip link set lo up && ip address add 127.0.0.2/8 dev lo'
    return [*unshare, "sh", "-c", f'({script}) && exec "$@"', "sh", *command]


class Emulator:
    """Two radios cabled to each other, or one to itself. It ends when this process does."""

    def __init__(self, radios: Sequence[str], *, stepped: bool = False) -> None:
        """Each of `radios` is the device arguments of one."""
        self._radios = radios
        program = virtual.module_path().with_name("n210_emulator")
        self._process = subprocess.Popen(
            [program, *(["--stepped"] if stepped else []), *radios],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )
        word, _, capacity = (answer := self._answer(_PATIENCE_S)).partition(" ")
        if word != "ready":
            self.close()
            raise RadioError(f"the emulator won't start: {answer}")
        self.send_buffer_bytes = min(int(capacity), _SRAM_BYTES)
        """How far UHD may send ahead. A kernel with small sockets can't hold a whole buffer for
        an emulator that is waiting for the CPU."""

    def advance(self, to_s: float, bursts: Mapping[str, int], timeout_s: float) -> bool:
        assert self._process.stdin
        counts = [
            sum(count for given, count in bursts.items() if given.startswith(each))
            for each in self._radios
        ]
        try:
            self._process.stdin.write(f"{to_s!r} {' '.join(map(str, counts))}\n".encode())
        except BrokenPipeError:
            raise RadioError("the emulator has ended") from None
        return self._answer(timeout_s) == "done"

    def close(self) -> None:
        with self._process:
            self._process.kill()

    def _answer(self, timeout_s: float) -> str:
        """It writes each line whole."""
        assert self._process.stdout
        ready = select.select([self._process.stdout], [], [], timeout_s)[0]
        return self._process.stdout.read(4096).decode().strip() if ready else ""
