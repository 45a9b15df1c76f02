"""Octets, sample rates and lists of numbers, as people type them."""

import math
import re
from collections.abc import Sequence

from aeromodem.errors import InputError

_MOST_POINTS = 1000


def parse_hex(text: str) -> bytes:
    """Takes either case, `0x` prefixes, and spaces, colons, commas or dashes between octets."""
    groups = [group.removeprefix("0x") for group in re.split(r"[\s:,-]+", text.lower())]
    shown = repr(text if len(text) <= 40 else text[:37] + "...")
    if wrong := re.search(r"[^0-9a-f]", "".join(groups)):
        raise InputError(f"{shown} is not hex: it holds {wrong[0]!r}; use 0-9 and a-f")
    if any(len(group) % 2 for group in groups):
        raise InputError(f"{shown} has an odd number of hex digits; each octet takes two")
    if not any(groups):
        raise InputError("a frame is empty; give its octets in hex")
    return bytes.fromhex("".join(groups))


def parse_frames(texts: Sequence[str]) -> tuple[bytes, ...]:
    """A frame from each text. Lone octets are one frame that the shell split at its spaces."""
    frames = tuple(map(parse_hex, texts))
    return (b"".join(frames),) if all(len(frame) == 1 for frame in frames) else frames


def parse_hz(text: str, what: str) -> float:
    """Takes `1050000`, `1.05e6`, `-25k`, `1.05M` and `1.05 MHz`."""
    number = re.sub(r"(?i)\s*hz$", "", text.replace("−", "-").strip())
    try:
        return float(re.sub(r"\s*M$", "e6", re.sub(r"\s*[kK]$", "e3", number)))
    except ValueError:
        raise InputError(f"{text!r} is not {what}; write 48000, 48k or 1.05M") from None


def parse_numbers(text: str) -> list[float]:
    """Takes numbers and `FIRST:LAST:STEP` ranges between commas. The step defaults to 1."""
    numbers: list[float] = []
    for item in text.replace("−", "-").split(","):
        try:
            numbers += _expand(*map(float, item.split(":")))
        except (ValueError, TypeError):
            raise InputError(
                f"{item!r} is neither a number nor a rising range of up to {_MOST_POINTS} points; "
                "write 15, 14,15,16 or 12:18:0.5"
            ) from None
    return numbers


def _expand(first: float, last: float | None = None, step: float = 1) -> list[float]:
    span = 0 if last is None else last - first
    if not (math.isfinite(first) and 0 < step < math.inf and 0 <= span / step < _MOST_POINTS):
        raise ValueError
    return [round(first + i * step, 9) for i in range(int(span / step + 1e-9) + 1)]
