"""The process that makes the rig's network namespaces, and empties them when the rig is gone.

It is a process of its own because one with threads can't enter a user namespace, and because it
must outlive a rig that is killed. It is run as a script, and imports only the standard library.
Its standard input is a socket, on which each message is an order in JSON, and has one answer.
"""

import ctypes
import fcntl
import json
import os
import signal
import socket
import struct
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

LARGEST_MESSAGE_BYTES = 65_536
DEVICE = "aero0"

_CLONE_NEWUSER, _CLONE_NEWNET = 0x1000_0000, 0x4000_0000
_TUNSETIFF, _IFF_TUN, _IFF_NO_PI = 0x4004_54CA, 0x0001, 0x1000
_ETH_P_ALL = 3
_TOOLS = {"PATH": os.environ.get("PATH", os.defpath) + ":/usr/sbin:/sbin"}
_EMPTIED_WITHIN_S = 5.0
_SYSCTLS = Path("/proc/sys")
_LIBC = ctypes.CDLL(None, use_errno=True)


class RefusedError(Exception):
    """The message is for the user."""


def _unshare(flags: int) -> None:
    _check(_LIBC.unshare(flags))


def _check(status: int) -> None:
    if status:
        raise OSError(number := ctypes.get_errno(), os.strerror(number))


def _identity(path: str) -> int:
    return os.stat(path).st_ino  # noqa: PTH116 (it is called for every process, in every run)


class Keeper:
    def __init__(self) -> None:
        self._of_host = _identity("/proc/self/ns/net")
        self._in_user_namespace = False
        self._held: set[int] = set()
        """A descriptor for each namespace."""

    def make(self, order: dict[str, Any]) -> tuple[dict[str, Any], list[int]]:
        """Give what the kernel says of a new namespace, and descriptors that the caller closes."""
        self._move_to_a_new_namespace()
        files = [_open_tun()]
        try:
            for name, value in order["sysctls"].items():
                _set(name, value)
            _run("tc", [f"qdisc replace dev {DEVICE} root noqueue"])
            shown = _run("ip", order["commands"])
            with socket.socket(socket.AF_PACKET, socket.SOCK_DGRAM, 0) as tap:
                tap.bind((DEVICE, _ETH_P_ALL))
                files.append(tap.detach())
        except BaseException:
            for each in files:
                os.close(each)
            raise
        self._held.add(held := os.open("/proc/self/ns/net", os.O_RDONLY))
        paths = {name: _SYSCTLS / name.replace(".", "/") for name in order["read"]}
        answer = {
            "held": held,
            "in_user_namespace": self._in_user_namespace,
            "shown": [json.loads(line) for line in shown.splitlines()],
            "sysctls": {
                name: " ".join(path.read_text().split())
                for name, path in paths.items()
                if path.exists()
            },
        }
        return answer, files

    def open_in(self, held: int, table: str | None) -> int:
        """Open a table of a namespace's /proc, or else a TCP socket there."""
        _check(_LIBC.setns(held, _CLONE_NEWNET))
        if table:
            return os.open(f"/proc/self/{table}", os.O_RDONLY)
        return socket.socket(socket.AF_INET6, socket.SOCK_STREAM).detach()

    def release(self, descriptors: list[int] | None = None) -> None:
        """Kill every process in these namespaces, or in all, and let go of them."""
        held = self._held if descriptors is None else self._held.intersection(descriptors)
        doomed = {os.fstat(each).st_ino for each in held} - {self._of_host}
        limit_s = time.monotonic() + _EMPTIED_WITHIN_S
        while doomed and _kill_those_in(doomed) and time.monotonic() < limit_s:
            time.sleep(0.002)
        for each in held:
            os.close(each)
        self._held = self._held - held

    def _move_to_a_new_namespace(self) -> None:
        user, group = os.geteuid(), os.getegid()
        try:
            try:
                _unshare(_CLONE_NEWNET)
            except PermissionError:
                _unshare(_CLONE_NEWUSER)
                Path("/proc/self/setgroups").write_text("deny")
                Path("/proc/self/uid_map").write_text(f"0 {user} 1")
                Path("/proc/self/gid_map").write_text(f"0 {group} 1")
                self._in_user_namespace = True
                _unshare(_CLONE_NEWNET)
        except OSError as error:
            raise RefusedError(
                f"this system lets this user make no user or network namespace ({error.strerror}). "
                "Run the rig as root, or have them allowed: see the sysctls "
                "user.max_user_namespaces, user.max_net_namespaces, "
                "kernel.unprivileged_userns_clone and "
                "kernel.apparmor_restrict_unprivileged_userns. A container needs --privileged"
            ) from None


def _open_tun() -> int:
    try:
        tun = os.open("/dev/net/tun", os.O_RDWR | os.O_NONBLOCK)
    except OSError as error:
        raise RefusedError(
            f"can't open /dev/net/tun ({error.strerror}). It needs the kernel's module tun, and "
            "the mode 0666 that Debian gives it. A container needs --device /dev/net/tun"
        ) from None
    fcntl.ioctl(tun, _TUNSETIFF, struct.pack("16sH22x", DEVICE.encode(), _IFF_TUN | _IFF_NO_PI))
    return tun


def _set(name: str, value: str) -> None:
    try:
        (_SYSCTLS / name.replace(".", "/")).write_text(value)
    except OSError as error:
        raise RefusedError(
            f"can't set {name} in the rig's own network namespace ({error.strerror}). "
            "The kernel needs IPv6, and /proc/sys must be writable"
        ) from None


def _run(tool: str, commands: list[str]) -> str:
    try:
        done = subprocess.run(
            [tool, "-json", "-batch", "-"],
            input="\n".join(commands) + "\n",
            capture_output=True,
            text=True,
            env=_TOOLS,
        )
    except OSError as error:
        raise RefusedError(f"can't run {tool} ({error.strerror}); install iproute2") from None
    if done.returncode:
        raise RefusedError(f"{tool} failed: {' '.join(done.stderr.split())}")
    return done.stdout


def _kill_those_in(namespaces: set[int]) -> bool:
    """Say whether there were any."""
    found = False
    for pid in {int(name) for name in os.listdir("/proc") if name.isdigit()} - {os.getpid()}:  # noqa: PTH208
        with suppress(OSError):  # It has ended, or is another user's.
            if _identity(f"/proc/{pid}/ns/net") in namespaces:
                os.kill(pid, signal.SIGKILL)
                found = True
    return found


def _serve(rig: socket.socket, keeper: Keeper) -> None:
    while message := rig.recv(LARGEST_MESSAGE_BYTES):
        order = json.loads(message)
        answer: dict[str, Any] = {}
        files: list[int] = []
        try:
            if "release" in order:
                keeper.release(order["release"])
            elif "open_in" in order:
                files = [keeper.open_in(order["open_in"], order["table"])]
            else:
                answer, files = keeper.make(order)
        except (RefusedError, OSError) as error:
            answer = {"error": str(error)}
        socket.send_fds(rig, [json.dumps(answer).encode()], files)
        for each in files:
            os.close(each)


def main() -> None:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    keeper = Keeper()
    try:
        with suppress(ConnectionError):
            _serve(socket.socket(fileno=0), keeper)
    finally:
        keeper.release()


if __name__ == "__main__":
    main()
