"""Requests that the kit carries out once each, over a line that loses and damages bytes."""

import random
import time
from dataclasses import dataclass, field

from aerorig.core.errors import BenchError, TargetLostError
from aerorig.targets.kit.frames import (
    FLAG,
    NUMBERS,
    PIECE_BYTES,
    PROTOCOL_VERSION,
    Frame,
    Kind,
    as_text,
    decode,
)
from aerorig.targets.kit.lines import FirmwareError, Line, is_text

_FIRST_WAIT_S, _LONGEST_WAIT_S = 0.1, 2.0
_MOST_OUTPUTS, _MOST_OUTPUT_BYTES = 20_000, 1 << 23
"""Far more than the largest flight, which is Classic McEliece's."""
_SIGNS_OF_A_BAD_LINE = 3


class SilenceError(FirmwareError):
    """Nothing of the kit's has come."""


@dataclass
class Answer:
    outputs: list[tuple[Kind, bytes]] = field(default_factory=list)
    payload: bytes = b""
    refusal: str | None = None

    def of(self, kind: Kind) -> list[bytes]:
        return [data for each, data in self.outputs if each == kind]


class Channel:
    def __init__(self, line: Line, silence_s: float) -> None:
        self.resends = 0
        self._line, self._silence_s = line, silence_s
        # An answer that an earlier rig left on the line must not fit.
        self._number = random.SystemRandom().randrange(NUMBERS)

    def sync(self, within_s: float) -> None:
        """Have the kit drop whatever it was doing, and count requests from here."""
        version = self._exchange(Kind.SYNC, b"", within_s).payload
        if version != bytes([PROTOCOL_VERSION]):
            raise BenchError(
                f"its kit speaks version {int.from_bytes(version[:1])} of the protocol, and the "
                f"rig version {PROTOCOL_VERSION}; build it with this rig's kit"
            )

    def request(self, kind: Kind, payload: bytes = b"") -> Answer:
        while len(payload) > PIECE_BYTES:
            self._exchange(Kind.PIECE, payload[:PIECE_BYTES], self._silence_s)
            payload = payload[PIECE_BYTES:]
        frame = self._exchange(kind, payload, self._silence_s)
        answer, pieces, size = Answer(), [], 0
        while frame.kind not in (Kind.DONE, Kind.REFUSED):
            pieces.append(frame.payload)
            size += len(frame.payload) + 1
            if frame.kind != Kind.OUTPUT_PIECE:
                answer.outputs.append((frame.kind, b"".join(pieces)))
                pieces = []
            if len(answer.outputs) > _MOST_OUTPUTS or size > _MOST_OUTPUT_BYTES:
                raise FirmwareError("it sends without end")
            frame = self._exchange(Kind.NEXT, b"", self._silence_s)
        if frame.kind == Kind.REFUSED:
            answer.refusal = as_text(frame.payload) or "it gave no reason"
        else:
            answer.payload = frame.payload
        return answer

    def _exchange(self, kind: Kind, payload: bytes, within_s: float) -> Frame:
        """Send a frame until it is answered. A kit that is computing reads nothing meanwhile."""
        self._number = (self._number + 1) % NUMBERS
        request = Frame(kind, self._number, payload).encode()
        wait_s = _FIRST_WAIT_S + self._line.duration_s(len(request) + 2 * PIECE_BYTES)
        give_up_s = time.monotonic() + within_s
        garbled_s: list[float] = []
        while (left_s := give_up_s - time.monotonic()) > 0:
            self._line.write(request)
            for line in self._line.lines(min(wait_s, left_s)):
                frame = decode(line)
                if frame and self._is_the_answer(frame, kind):
                    return frame
                if frame.kind == Kind.DAMAGED if frame else FLAG in line and not is_text(line):
                    garbled_s.append(time.monotonic())
                    break
            else:
                wait_s = max(wait_s, min(2 * wait_s, _LONGEST_WAIT_S))
            self.resends += 1
        if sum(each > give_up_s - within_s / 2 for each in garbled_s) >= _SIGNS_OF_A_BAD_LINE:
            raise TargetLostError(
                f"no frame crossed its line whole in {within_s:g} s, though {len(garbled_s)} came "
                "damaged; check the wiring and `baud`, and that nothing prints during a frame"
            )
        raise SilenceError(f"it gave no answer in {within_s:g} s")

    def _is_the_answer(self, frame: Frame, asked: Kind) -> bool:
        """Raises FirmwareError for a notice that the firmware has stopped."""
        if frame.kind == Kind.PANIC and asked != Kind.SYNC:
            raise FirmwareError(f"it crashed: {as_text(frame.payload)}")
        if frame.kind == Kind.BOOTED and asked != Kind.SYNC:
            raise FirmwareError("it restarted by itself")
        is_notice = frame.kind in (Kind.DAMAGED, Kind.BOOTED, Kind.PANIC)
        return frame.is_the_kits and not is_notice and frame.number == self._number
