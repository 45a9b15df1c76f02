"""Makes a namespace for each side, and says what the kernel made of its settings."""

import json
import os
import platform
import socket
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from aerorig.core.errors import BenchError, ImpossibleError
from aerorig.core.ids import SIDES, Side
from aerorig.core.settings import unknown
from aerorig.targets.namespaces import keeper
from aerorig.targets.namespaces.device import TunDevice
from aerorig.targets.namespaces.keeper import DEVICE
from aerorig.targets.namespaces.settings import SMALLEST_IPV6_MTU, IpSettings

IPV4_ADDRESSES: dict[Side, str] = {"client": "192.0.2.2", "server": "192.0.2.1"}
"""From the block that RFC 5737 keeps for documentation."""

_LINK_LOCAL: dict[Side, str] = {"client": "fe80::2", "server": "fe80::1"}
_IPV6_AND_TCP_HEADER_BYTES = 60
_QUEUE_PACKETS = 4096
_ANSWER_WITHIN_S = 60.0
_SYSCTLS = {
    f"net.ipv6.conf.{DEVICE}.disable_ipv6": "0",
    # No router solicitation, and no search for duplicate addresses, may use the link.
    f"net.ipv6.conf.{DEVICE}.router_solicitations": "0",
    f"net.ipv6.conf.{DEVICE}.accept_dad": "-1",
    # One connection must not start with what the one before learnt of the link.
    "net.ipv4.tcp_no_metrics_save": "1",
    # A new namespace inherits these from the host. The values are Linux's own.
    "net.ipv4.tcp_rmem": "4096 131072 6291456",
    "net.ipv4.tcp_wmem": "4096 16384 4194304",
}
_RECORDED = [
    f"net.ipv4.tcp_{name}"
    for name in (
        *("no_metrics_save", "rmem", "wmem", "sack", "timestamps", "ecn", "recovery"),
        *("early_retrans", "slow_start_after_idle", "rto_min_us", "rto_max_ms", "retries2"),
        *("syn_retries", "synack_retries", "syn_linear_timeouts"),
    )
]
_CONGESTION_CONTROLS = Path("/proc/sys/net/ipv4/tcp_available_congestion_control")


@dataclass(frozen=True)
class Namespace:
    addresses: tuple[str, str]
    """IPv6, then IPv4."""
    enter: list[str]
    """Put before a command, it runs that in the namespace. Alone, it starts a shell there."""
    device: TunDevice
    stack: dict[str, Any]
    """The kernel's release, and its settings as it gave them back."""
    _open: Callable[[str | None], int]
    _counters: int
    """Its `net/dev`, kept open because it is read while packets are on their way."""

    def read(self, name: str) -> str:
        """Give one of the namespace's tables in /proc, such as `net/tcp6`."""
        with os.fdopen(self._open(name)) as table:
            return table.read()

    def tcp_socket(self) -> socket.socket:
        """Make an IPv6 socket that is in the namespace, whichever process then uses it."""
        return socket.socket(fileno=self._open(None))

    @property
    def unread(self) -> int:
        """How many packets the kernel dropped because the rig had not read those before them."""
        table = os.pread(self._counters, 1 << 16, 0).decode(errors="replace")
        rows = (line.replace(":", " ").split() for line in table.splitlines())
        return next((int(row[12]) for row in rows if row[0] == DEVICE), 0)


Pair = Mapping[Side, Namespace]


class Namespaces:
    """The rig's half of the keeper, which serves any number of runs."""

    def __init__(self) -> None:
        self._socket, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self._socket.settimeout(_ANSWER_WITHIN_S)
        with theirs:
            self._keeper = subprocess.Popen(
                [sys.executable, "-I", "-S", keeper.__file__],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                cwd="/",
                start_new_session=True,
            )

    @contextmanager
    def pair(self, ipv6_addresses: Mapping[Side, str], settings: IpSettings) -> Iterator[Pair]:
        """Every process that is in either at the end is killed."""
        held: list[int] = []
        with ExitStack() as parts:
            try:
                yield {
                    side: self._make(side, ipv6_addresses[side], settings, held, parts)
                    for side in SIDES
                }
            finally:
                with suppress(BenchError):  # The keeper is gone, and so is what it held.
                    self._ask({"release": held})

    def close(self) -> None:
        self._socket.close()
        self._keeper.wait()

    def _make(
        self, side: Side, ipv6: str, settings: IpSettings, held: list[int], parts: ExitStack
    ) -> Namespace:
        order = {
            "sysctls": _SYSCTLS,
            "commands": _commands(side, ipv6, settings),
            "read": _RECORDED,
        }
        answer, files = self._ask(order)
        if error := answer.get("error"):
            _check_congestion_control(settings.congestion_control, error)
            raise BenchError(f"IP can't be carried here: {error}")
        held.append(answer["held"])
        device = TunDevice(*files)
        parts.callback(device.close)
        process = f"/proc/{self._keeper.pid}"
        enter = ["nsenter", f"--net={process}/fd/{answer['held']}"]
        if answer["in_user_namespace"]:
            enter += [f"--user={process}/ns/user", "--preserve-credentials"]
        addresses = ipv6, IPV4_ADDRESSES[side]
        open_in = partial(self._open_in, answer["held"])
        counters = open_in("net/dev")
        parts.callback(os.close, counters)
        return Namespace(addresses, enter, device, _read_back(answer), open_in, counters)

    def _open_in(self, held: int, table: str | None) -> int:
        answer, files = self._ask({"open_in": held, "table": table})
        if not files:
            raise BenchError(f"can't open {table or 'a socket'} in a namespace: {answer['error']}")
        return files[0]

    def _ask(self, order: dict[str, Any]) -> tuple[dict[str, Any], list[int]]:
        try:
            self._socket.send(json.dumps(order).encode())
            answer, files, _, _ = socket.recv_fds(self._socket, keeper.LARGEST_MESSAGE_BYTES, 2)
        except BaseException as error:
            self._socket.close()  # An answer that came later would be taken for the next one's.
            if not isinstance(error, OSError):
                raise
            answer = b""
        if not answer:
            raise BenchError("the process that keeps the rig's network namespaces is gone")
        for each in files:
            os.set_inheritable(each, False)
        return json.loads(answer), files


def _commands(side: Side, ipv6: str, settings: IpSettings) -> list[str]:
    """TCP's settings go on the routes, where Linux lets any user choose any congestion control."""
    mtu = settings.mtu
    tcp = f"initcwnd {settings.initial_window} congctl {settings.congestion_control}"
    below_ipv6 = mtu < SMALLEST_IPV6_MTU
    held_to = f"advmss {mtu - _IPV6_AND_TCP_HEADER_BYTES}" if below_ipv6 else ""
    return [
        "link set lo up",
        f"link set {DEVICE} addrgenmode none",
        # With one segment at a time, TCP never holds data back to fill a larger one.
        f"link set {DEVICE} mtu {max(mtu, SMALLEST_IPV6_MTU)} gso_max_segs 1 "
        f"txqueuelen {_QUEUE_PACKETS} up",
        f"address add {ipv6}/128 dev {DEVICE} nodad",
        f"address add {_LINK_LOCAL[side]}/64 dev {DEVICE} nodad",
        f"address add {IPV4_ADDRESSES[side]}/32 dev {DEVICE}",
        # Linux adds these routes only later, in the background. On a busy PC it would drop the
        # first packets that arrive, and TCP would wait a second to send its SYN again.
        *(f"route add local {own} dev {DEVICE} table local" for own in (ipv6, _LINK_LOCAL[side])),
        f"route add ::/0 dev {DEVICE} {tcp} {held_to}",
        f"route add 0.0.0.0/0 dev {DEVICE} {tcp} {f'mtu lock {mtu}' if below_ipv6 else ''}",
        f"link show {DEVICE}",
        "route get 2001:db8:ffff::",
    ]


def _read_back(answer: dict[str, Any]) -> dict[str, Any]:
    (link,), (route,) = answer["shown"]
    metrics = {key: value for each in route["metrics"] for key, value in each.items()}
    segment = metrics.get("advmss")
    return {
        "kernel": platform.release(),
        "mtu": segment + _IPV6_AND_TCP_HEADER_BYTES if segment else link["mtu"],
        "initial_window": metrics["initcwnd"],
        "congestion_control": metrics["congestion"],
        "tcp": {name.rpartition(".")[2]: value for name, value in answer["sysctls"].items()},
    }


def _check_congestion_control(name: str, error: str) -> None:
    """Linux loads its module when a route names it, so only a failure shows that there is none."""
    if error.startswith("ip failed") and _CONGESTION_CONTROLS.exists():
        loaded = _CONGESTION_CONTROLS.read_text().split()
        if name not in loaded:
            raise ImpossibleError(unknown("congestion control", name, loaded))
