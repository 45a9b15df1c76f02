"""The kit's frames. Each is the end of a line, so the firmware's own prints can lie between."""

import re
import struct
import zlib
from dataclasses import dataclass
from enum import Enum

PROTOCOL_VERSION = 1
PIECE_BYTES = 512
NUMBERS = 1 << 16
FLAG = b"~"

_CRC, _HEAD = struct.Struct(">I"), struct.Struct(">cH")
_ESCAPE, _FLIP = b"}", 0x20
_NEEDS_ESCAPE = re.compile(rb"[\x00-\x1f}~\x7f\xff]")
_ESCAPED = re.compile(rb"}(.)", re.DOTALL)
_PUT_IN_BY_DRIVERS = bytes(range(0x20))


class Kind(bytes, Enum):
    SYNC = b"S"
    PIECE = b"P"
    NEXT = b"N"
    DESCRIBE = b"D"
    CONFIGURE = b"C"
    LOAD = b"L"
    OPEN = b"O"
    STEP = b"T"
    RETIME = b"R"
    SAVE = b"V"
    CLOSE = b"X"
    PING = b"I"

    OUTPUT_PIECE = b"p"
    DATAGRAM = b"d"
    MESSAGE = b"m"
    SECRET = b"k"
    SESSION = b"v"
    TEXT = b"t"
    ERROR = b"e"
    UNSENT = b"u"

    DONE = b"o"
    REFUSED = b"r"

    DAMAGED = b"n"
    BOOTED = b"b"
    PANIC = b"f"


@dataclass(frozen=True)
class Frame:
    kind: Kind
    number: int = 0
    payload: bytes = b""

    @property
    def is_the_kits(self) -> bool:
        """If not, it is the echo of a request."""
        return self.kind.islower()

    def encode(self) -> bytes:
        body = _HEAD.pack(self.kind.value, self.number) + self.payload
        whole = _CRC.pack(zlib.crc32(body)) + body
        escaped = _NEEDS_ESCAPE.sub(lambda found: _ESCAPE + bytes([found[0][0] ^ _FLIP]), whole)
        return FLAG + escaped + b"\n"


def decode(line: bytes) -> Frame | None:
    """Give the frame that ends a line, if there is one and it is whole."""
    _, flag, escaped = line.rpartition(FLAG)
    escaped = escaped.translate(None, _PUT_IN_BY_DRIVERS)
    whole = _ESCAPED.sub(lambda found: bytes([found[1][0] ^ _FLIP]), escaped)
    body = whole[_CRC.size :]
    if not flag or len(body) < _HEAD.size or _CRC.unpack_from(whole)[0] != zlib.crc32(body):
        return None
    kind, number = _HEAD.unpack_from(body)
    try:
        return Frame(Kind(kind), number, body[_HEAD.size :])
    except ValueError:
        return None


def as_text(payload: bytes) -> str:
    """Give what the firmware says as one printable line."""
    text = payload.decode(errors="replace")
    return " ".join("".join(each if each.isprintable() else " " for each in text).split())
