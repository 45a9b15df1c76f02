"""Cuts a handshake message into fragments, in sound and unsound patterns."""

from typing import NamedTuple

from aerorig.protocols.dtls.scripted.departures import Pattern
from aerorig.protocols.dtls.scripted.keys import fragment_header

_LARGEST_LENGTH = 2**24 - 1
_FAR_AHEAD = range(100, 300)


class _Piece(NamedTuple):
    kind: int
    length: int
    sequence: int
    offset: int
    data: bytes
    missing: int = 0
    """So many more bytes than it has does its header claim."""

    @property
    def encoded(self) -> bytes:
        *heading, data, missing = self
        return fragment_header(*heading, len(data) + missing) + data  # type: ignore[call-arg]


def cut(kind: int, sequence: int, body: bytes, size: int, pattern: Pattern) -> list[bytes]:
    def piece(start: int, end: int) -> _Piece:
        return _Piece(kind, len(body), sequence, start, body[start:end])

    starts = range(0, len(body) or 1, size)
    pieces = [piece(start, start + size) for start in starts]
    if pattern == "in order":
        return [each.encoded for each in pieces]
    first, last = pieces[0], pieces[-1]
    *before_last, _ = pieces
    patterns: dict[Pattern, list[_Piece]] = {
        "reversed": pieces[::-1],
        "interleaved": pieces[1::2] + pieces[::2],
        "overlapping": [piece(max(0, start - size // 2 - 1), start + size) for start in starts],
        "nested": [
            each
            for start in starts
            for each in (piece(start + 1, start + size - 1), piece(start, start + size))
            if each.data
        ]
        or pieces,
        "repeated": [*(each for each in before_last for _ in range(2)), last],
        "with empty ones": [new for each in pieces for new in (each._replace(data=b""), each)],
        "with a gap": [first._replace(data=first.data[:-1]), *pieces[1:]],
        "cut short": [*before_last, last._replace(data=last.data[:-1], missing=1000)],
        "past the end": [*before_last, last._replace(data=last.data + b"A" * 1000)],
        "with two lengths": [
            first,
            last._replace(length=len(body) + 1000, data=last.data + b"A" * 1000),
            *pieces[1:],
        ],
        "with two types": [*before_last, last._replace(kind=kind ^ 1)],
        "contradicting": [first, first._replace(data=bytes(len(first.data))), *pieces[1:]],
        "claiming 16 MB": [
            first._replace(length=_LARGEST_LENGTH),
            first._replace(length=_LARGEST_LENGTH, offset=_LARGEST_LENGTH - len(first.data)),
            *pieces,
        ],
        "far ahead": [
            *(first._replace(sequence=sequence + n, length=60_000, data=b"A") for n in _FAR_AHEAD),
            *pieces,
        ],
    }
    return [each.encoded for each in patterns[pattern]]
