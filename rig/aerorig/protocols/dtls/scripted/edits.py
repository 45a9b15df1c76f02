"""How a script says to change some bytes. docs/reference/conformance.md lists the words."""

import re
from collections.abc import Callable

from aerorig.core.errors import UsageError
from aerorig.protocols.dtls.scripted.fields import Field

LONGEST_BYTES = 60_000
"""With its headers, it still fits one UDP datagram."""

_HEX = re.compile(r"((?:[0-9a-fA-F]{2})*)(?:\*(\d{1,5}))?")


def from_hex(text: str) -> bytes:
    """Read hexadecimal. Spaces part it, and a part such as `00*32` is repeated."""
    parts = [_HEX.fullmatch(word) for word in text.split()]
    if not all(parts):
        raise UsageError(f"{text!r} should be pairs of hexadecimal digits, as in fefd or 00*32")
    data = b"".join(bytes.fromhex(each[1]) * int(each[2] or 1) for each in parts if each)
    if len(data) > LONGEST_BYTES:
        raise UsageError(f"{text!r} is longer than {LONGEST_BYTES:,} bytes")
    return data


def _overwritten(data: bytes, new: bytes, place: int) -> bytes:
    place %= max(len(data), 1)
    return (data[:place] + new + data[place + len(new) :])[: len(data)]


def _flipped(data: bytes, place: int) -> bytes:
    return data and _overwritten(data, bytes([data[place % len(data)] ^ 1]), place)


_OF_BYTES: dict[str, Callable[..., bytes]] = {
    "empty": lambda _: b"",
    "zeros": lambda data: bytes(len(data)),
    "shortened": lambda data: data[:-1],
    "lengthened": lambda data: data + b"\0",
    "halved": lambda data: data[: len(data) // 2],
    "flipped": lambda data: _flipped(data, len(data) // 2),
    "flipped at N": _flipped,
    "cut to N": lambda data, size: data[:size],
    "set to HEX": lambda _, new: new,
    "starting with HEX": lambda data, new: _overwritten(data, new, 0),
    "ending in HEX": lambda data, new: _overwritten(data, new, -len(new)),
    "preceded by HEX": lambda data, new: new + data,
    "followed by HEX": lambda data, new: data + new,
    "overwritten with HEX at N": _overwritten,
}
_OF_FIELDS = {
    "removed": ("copies", 0),
    "doubled": ("copies", 2),
    "overstated": ("length_error", 1),
    "understated": ("length_error", -1),
}
EDITS = (*_OF_BYTES, *_OF_FIELDS)


def edit_field(field: Field, words: str) -> None:
    words = " ".join(words.lower().split())
    if words in _OF_FIELDS:
        setattr(field, *_OF_FIELDS[words])
        return
    for form, change in _OF_BYTES.items():
        pattern = form.replace("HEX", "(?P<hex>.+?)").replace("N", r"(?P<number>-?\d{1,6})")
        if found := re.fullmatch(pattern, words):
            given = found.groupdict().items()
            values = (from_hex(text) if kind == "hex" else int(text) for kind, text in given)
            field.value = change(field.content, *values)
            return
    raise UsageError(f"{words!r} is no change that the peer knows; choose from: {', '.join(EDITS)}")


def edited(data: bytes, words: str | None) -> bytes:
    if words is None:
        return data
    edit_field(whole := Field("", data), words)
    return whole.encoded


def checked_edit(words: str) -> str:
    edited(b"", words)
    return words
