"""Reads a capture and a key log as far as their DTLS sessions."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from aerorig.captures.files import CaptureFile
from aerorig.captures.sessions import CapturedSession, find_sessions, may_be_dtls
from aerorig.captures.udp import UdpReader
from aerorig.core.errors import UsageError
from aerorig.core.user_files import read_text
from aerorig.wire.secrets import KeyLog

Opener = Callable[[Path], IO[bytes]]


@dataclass(frozen=True)
class Capture:
    packets: int
    sessions: list[CapturedSession]
    keylog: KeyLog
    gaps: list[str]
    """The packets that could not be read, and so may hide a session."""
    is_cut_off: bool

    @property
    def notes(self) -> list[str]:
        return [*self.gaps, *[f"it is cut off after packet {self.packets:,}"] * self.is_cut_off]


def read_capture(path: Path, keylog_path: Path | None, opened: Opener | None = None) -> Capture:
    """`opened` opens the file, and may show progress."""
    lines = read_text(keylog_path).splitlines() if keylog_path else []
    if keylog_path and not KeyLog(lines):
        raise UsageError(
            f"{keylog_path} holds no secret; a key log's lines are a label such as CLIENT_RANDOM, "
            "then the client's random and the secret in hexadecimal"
        )
    file, reader = CaptureFile(path), UdpReader()
    packets = file.packets(opened or (lambda each: each.open("rb")))
    datagrams = [
        each for packet in packets for each in reader.take(packet) if may_be_dtls(each.payload)
    ]
    datagrams += (each for each in reader.unfinished() if may_be_dtls(each.payload))
    gaps = [
        f"{count:,} of its {file.count:,} packets have link type {kind}, which the rig can't read"
        for kind, count in reader.unknown_link_types.items()
    ]
    if gaps and reader.unknown_link_types.total() == file.count:
        raise UsageError(f"{path}: {gaps[0]}; it reads Ethernet, Linux cooked, loopback and raw IP")
    keylog = KeyLog([*file.keylog, *lines])
    return Capture(file.count, find_sessions(datagrams, keylog), keylog, gaps, file.is_cut_off)
