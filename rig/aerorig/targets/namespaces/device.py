"""The rig's end of a TUN device: IP packets, each with the time at which the kernel sent it."""

import os
import socket
import struct
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress

_LARGEST_PACKET_BYTES = 65_535
_SO_TIMESTAMPNS = 35
_TIMESPEC = struct.Struct("@ll")
_TAP_BUFFER_BYTES = 1 << 22
_MOST_AT_ONCE = 64
"""So that a flood can't keep the rig from its other work."""


class TunDevice:
    """A TUN device has no time stamps, so a packet socket on it gives them, as it does tcpdump."""

    def __init__(self, tun: int, tap: int) -> None:
        self._tun = tun
        self._tap = socket.socket(fileno=tap)
        self._tap.setblocking(False)
        self._tap.setsockopt(socket.SOL_SOCKET, _SO_TIMESTAMPNS, 1)
        self._tap.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _TAP_BUFFER_BYTES)
        self._stamped: deque[tuple[bytes, float]] = deque()
        self._last_sent_s = time.monotonic()

    def fileno(self) -> int:
        return self._tun

    def read(self) -> Iterator[tuple[bytes, float]]:
        """Give the packets that wait, each with the monotonic time at which it was sent."""
        with suppress(BlockingIOError):
            for _ in range(_MOST_AT_ONCE):
                packet = os.read(self._tun, _LARGEST_PACKET_BYTES)
                yield packet, self._sent_s(packet)

    def write(self, packet: bytes) -> None:
        """Raises OSError if the kernel refuses it, as when the device has been set down."""
        os.write(self._tun, packet)
        self._read_stamps()  # The tap sees these packets too, and must not fill up.

    def close(self) -> None:
        self._tap.close()
        os.close(self._tun)

    def _sent_s(self, packet: bytes) -> float:
        """One that overflowed the tap was sent no sooner than the one before it."""
        self._read_stamps()
        places = (place for place, (octets, _) in enumerate(self._stamped) if octets == packet)
        for _ in range(next(places, -1) + 1):
            self._last_sent_s = max(self._last_sent_s, self._stamped.popleft()[1])
        return self._last_sent_s

    def _read_stamps(self) -> None:
        with suppress(OSError):  # There are no more, or the device is down.
            for _ in range(2 * _MOST_AT_ONCE):
                packet, notes, _, source = self._tap.recvmsg(
                    _LARGEST_PACKET_BYTES, socket.CMSG_SPACE(_TIMESPEC.size)
                )
                if source[2] == socket.PACKET_OUTGOING:
                    seconds, nanoseconds = _TIMESPEC.unpack(notes[0][2])
                    now_s = time.monotonic()
                    age_ns = time.time_ns() - seconds * 10**9 - nanoseconds
                    self._stamped.append((packet, now_s - max(0, age_ns) / 1e9))
