"""Where SigMF's metadata puts each capture in the data file."""

import math
from typing import Any, NamedTuple

from aeromodem.files.spans import Span


class Capture(NamedTuple):
    span: Span
    frequency_hz: float | None


def captures(metadata: Any, data_bytes: int, sample_bytes: int) -> tuple[list[Capture], str | None]:
    """Give the captures, and what shows that the data's end is missing, if it is."""
    fields, stated = metadata["global"], metadata.get("captures") or [{}]
    offset = count(fields, "core:offset")
    starts = [count(each, "core:sample_start") for each in stated]
    if starts != sorted(starts):
        raise ValueError("its captures are not in the order of their core:sample_start")
    # The specification counts samples from core:offset, but some recorders count from 0.
    origin = offset if starts[0] >= offset else 0
    bounds = [0, *((start - origin) * sample_bytes for start in starts[1:]), None]
    end = data_bytes - count(fields, "core:trailing_bytes")
    found, headers, frequency_hz = [], 0, None
    for each, first, last in zip(stated, bounds, bounds[1:], strict=False):
        headers += count(each, "core:header_bytes")
        start, stop = headers + (first or 0), end if last is None else min(end, headers + last)
        if (tuned_hz := number(each, "core:frequency")) is not None:
            frequency_hz = tuned_hz
        found.append(Capture(Span(start, max(0, stop - start)), frequency_hz))

    samples, spare_bytes = divmod(sum(each.span.size for each in found), sample_bytes)
    annotated = (
        count(each, "core:sample_start") + count(each, "core:sample_count") - offset
        for each in metadata.get("annotations") or ()
    )
    if found[-1].span.start > end:
        return found, "its data ends before its last capture"
    if max(annotated, default=0) > samples:
        return found, "its data ends before its last annotation"
    return found, "its data ends inside a sample" if spare_bytes else None


def count(fields: Any, key: str, least: int = 0) -> int:
    if not isinstance(value := fields.get(key, least), int) or value < least:
        raise ValueError(f"{key} is {value!r}, but should be a whole number from {least}")
    return value


def number(fields: Any, key: str) -> float | None:
    if (value := fields.get(key)) is None:
        return None
    if not isinstance(value, int | float) or not math.isfinite(value):
        raise ValueError(f"it gives {key} as {value!r}, which is not a number")
    return value
