"""Reads the packets and the embedded secrets of a pcap or pcapng file, gzipped or not."""

import gzip
import struct
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

import dpkt
from dpkt import pcapng

from aerorig.core.errors import UsageError

SECRETS_BLOCK, TLS_KEY_LOG = 0x0A, 0x544C534B
_GZIP, _SECTION = b"\x1f\x8b", b"\n\r\r\n"
_LARGEST_BLOCK_BYTES = 2**28
_LINK_TYPE_BITS = 0xFFFF
"""In a pcap file, the higher ones describe the frame check sequence."""


@dataclass(frozen=True)
class Packet:
    number: int
    """From 1, as Wireshark counts."""
    time_s: float
    link_type: int
    frame: bytes
    comment: str = ""


@dataclass(frozen=True)
class _Interface:
    link_type: int
    ticks_per_s: float
    offset_s: int


@dataclass
class CaptureFile:
    """All but `path` are known once `packets` has come to its end."""

    path: Path
    count: int = 0
    keylog: list[str] = field(default_factory=list)
    is_cut_off: bool = False

    def packets(self, opened: Callable[[Path], IO[bytes]]) -> Iterator[Packet]:
        try:
            with opened(self.path) as raw:
                file: IO[bytes] = raw
                if _starts_with(file, _GZIP):
                    file = gzip.GzipFile(fileobj=raw)  # type: ignore[assignment]
                yield from self._pcapng(file) if _starts_with(file, _SECTION) else self._pcap(file)
        except (EOFError, dpkt.NeedData):
            self.is_cut_off = True
        except (ValueError, LookupError, struct.error, zlib.error, gzip.BadGzipFile):
            raise UsageError(f"{self.path} is damaged after packet {self.count}") from None
        except OSError as error:
            raise UsageError(f"can't read {self.path}: {error.strerror or error}") from None

    def _pcap(self, file: IO[bytes]) -> Iterator[Packet]:
        try:
            reader = dpkt.pcap.Reader(_WholeReads(file))
        except (ValueError, EOFError, dpkt.NeedData):
            raise UsageError(
                f"{self.path} is no pcap or pcapng file; `editcap` converts other formats"
            ) from None
        for time_s, frame in reader:
            self.count += 1
            yield Packet(self.count, float(time_s), reader.datalink() & _LINK_TYPE_BITS, frame)

    def _pcapng(self, file: IO[bytes]) -> Iterator[Packet]:
        """dpkt's reader knows only a file's first interface, and none of its secrets."""
        interfaces: list[_Interface] = []
        time_s = 0.0
        for order, kind, body in _blocks(file):
            if kind == pcapng.PCAPNG_BT_SHB:
                interfaces = []
            elif kind == pcapng.PCAPNG_BT_IDB:
                interfaces.append(_interface(order, body))
            elif kind == SECRETS_BLOCK:
                form, size = struct.unpack_from(f"{order}II", body)
                if form == TLS_KEY_LOG:
                    self.keylog += body[8 : 8 + size].decode("utf-8-sig", "replace").splitlines()
            elif kind == pcapng.PCAPNG_BT_SPB:  # It has no time of its own.
                self.count += 1
                yield Packet(self.count, time_s, interfaces[0].link_type, body[4:])
            elif kind in (pcapng.PCAPNG_BT_EPB, pcapng.PCAPNG_BT_PB):
                layout = "IIII" if kind == pcapng.PCAPNG_BT_EPB else "HxxIII"
                index, high, low, size = struct.unpack_from(order + layout, body)
                interface = interfaces[index]
                time_s = interface.offset_s + (high << 32 | low) / interface.ticks_per_s
                options = _options(order, body[20 + size + -size % 4 :])
                comment = options.get(pcapng.PCAPNG_OPT_COMMENT, b"").decode(errors="replace")
                self.count += 1
                yield Packet(self.count, time_s, interface.link_type, body[20 : 20 + size], comment)


@dataclass
class _WholeReads:
    """dpkt would hand on a last packet that is cut off, as if it were whole."""

    file: IO[bytes]

    def read(self, size: int) -> bytes:
        if size > _LARGEST_BLOCK_BYTES:
            raise ValueError
        data = self.file.read(size)
        if 0 < len(data) < size:
            raise EOFError
        return data


def _starts_with(file: IO[bytes], mark: bytes) -> bool:
    start = file.read(len(mark))
    file.seek(0)
    return start == mark


def _blocks(file: IO[bytes]) -> Iterator[tuple[str, int, bytes]]:
    """Give each block's byte order, type and body."""
    order = "<"
    while head := _WholeReads(file).read(12):
        if head.startswith(_SECTION):
            order = ">" if int.from_bytes(head[8:]) == pcapng.BYTE_ORDER_MAGIC else "<"
        kind, size = struct.unpack_from(f"{order}II", head)
        if not 12 <= size <= _LARGEST_BLOCK_BYTES:
            raise ValueError
        block = head + file.read(size - 12)
        if len(block) < size:
            raise EOFError
        if block[-4:] != block[4:8]:
            raise ValueError
        yield order, kind, block[8:-4]


def _interface(order: str, body: bytes) -> _Interface:
    options = _options(order, body[8:])
    resolution = options.get(pcapng.PCAPNG_OPT_IF_TSRESOL, b"\x06")[0]
    ticks_per_s = (2.0 if resolution & 0x80 else 10.0) ** (resolution & 0x7F)
    (offset_s,) = struct.unpack(f"{order}q", options.get(pcapng.PCAPNG_OPT_IF_TSOFFSET, bytes(8)))
    return _Interface(struct.unpack_from(f"{order}H", body)[0], ticks_per_s, offset_s)


def _options(order: str, data: bytes) -> dict[int, bytes]:
    options = {}
    while len(data) >= 4:
        code, size = struct.unpack_from(f"{order}HH", data)
        options[code], data = data[4 : 4 + size], data[4 + size + -size % 4 :]
    return options
