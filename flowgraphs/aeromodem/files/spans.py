"""Reads samples that lie between the headers of a file."""

from collections.abc import Iterable, Iterator
from io import BufferedIOBase
from typing import NamedTuple

from aeromodem.files.recording import PIECE_SAMPLES


class Span(NamedTuple):
    start: int
    size: int
    """Both are in bytes."""


def read_spans(file: BufferedIOBase, spans: Iterable[Span], sample_bytes: int) -> Iterator[bytes]:
    """Join the spans, and give them in pieces of whole samples."""
    piece_bytes, held = PIECE_SAMPLES * sample_bytes, bytearray()
    for start, left in spans:
        file.seek(start)
        while left and (data := file.read(min(left, piece_bytes - len(held)))):
            left -= len(data)
            held += data
            if len(held) == piece_bytes:
                yield bytes(held)
                held.clear()
    if whole := len(held) - len(held) % sample_bytes:
        yield bytes(held[:whole])
