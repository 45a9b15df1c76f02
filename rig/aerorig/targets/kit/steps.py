"""A step's request to the kit, and its answer as the agent would have given it."""

import struct
from enum import IntEnum

from aerorig.core.errors import BenchError
from aerorig.events import Negotiated
from aerorig.targets.catalogue import Catalogue
from aerorig.targets.kit.channel import Answer
from aerorig.targets.kit.declaration import VERSIONS, Declaration, Flag
from aerorig.targets.kit.frames import Kind, as_text
from aerorig.targets.kit.lines import FirmwareError
from aerorig.targets.messages import EndpointState, Step
from aerorig.wire.suites import SUITE_NAMES

_STATES: tuple[EndpointState, ...] = ("handshaking", "established", "failed", "closed")
_REPORT = struct.Struct(">B?QQIIIHHHHI")
_NO_TIMER = _RAN_BACKWARDS = 2**64 - 1
_CLIENT_RANDOM_BYTES = 32


class Action(IntEnum):
    NONE = 0
    START = 1
    DATAGRAM = 2
    SEND = 3
    UPDATE_OWN_KEYS = 4
    UPDATE_BOTH_KEYS = 5
    SHUT_DOWN = 6


def step_request(now_us: int, action: Action, data: bytes, source: int) -> bytes:
    """The seconds spare a small processor a long division."""
    return struct.pack(">QI", now_us, now_us // 10**6) + source.to_bytes(3) + bytes([action]) + data


def read_step(answer: Answer, declared: Declaration, catalogue: Catalogue) -> Step:
    if answer.refusal:
        raise FirmwareError(f"it refused a step: {answer.refusal}")
    try:
        number, expired, due_us, cycles, heap, stack, *terms, address = _REPORT.unpack(
            answer.payload
        )
        state = _STATES[number]
    except (struct.error, IndexError):
        raise FirmwareError("its report is not in the kit's form, or has no known state") from None
    if cycles == _RAN_BACKWARDS:
        raise BenchError("its port's `cycles` ran backwards; a counter that wraps must be widened")
    errors, rate = map(as_text, answer.of(Kind.ERROR)), declared.cycles_per_s
    return Step.model_construct(
        datagrams=answer.of(Kind.DATAGRAM),
        received=answer.of(Kind.MESSAGE),
        deadline_us=None if due_us == _NO_TIMER else due_us,
        timer_expired=expired,
        state=state,
        error=next(errors, "") or None,
        keylog=[_key_log_line(each) for each in answer.of(Kind.SECRET)],
        cpu_ns=cycles * 10**9 // rate if rate else None,
        # A program for Linux counts the ticks of a clock, which must not pass for cycles.
        cycles=cycles if rate and not declared.is_for_linux else None,
        peak_heap_bytes=heap or None,
        peak_stack_bytes=stack or None,
        negotiated=_negotiated(catalogue, *terms) if state == "established" else None,
        peer_address=address,
        unsent_because=next(map(as_text, answer.of(Kind.UNSENT)), None),
    )


def _negotiated(
    catalogue: Catalogue, agreed: int, suite: int, group: int, scheme: int, peer_scheme: int
) -> Negotiated:
    versions = (version for version, flag in VERSIONS.items() if agreed & flag)
    return Negotiated.model_validate(
        {
            "dtls": " and ".join(versions) or "no version",
            "kex": catalogue.group(group) if group else None,
            "cipher_suite": SUITE_NAMES.get(suite, f"0x{suite:04x}"),
            "peer_verified": bool(agreed & Flag.VERIFY_PEER),
            "resumed": bool(agreed & Flag.RESUMPTION),
            "connection_id": bool(agreed & Flag.CONNECTION_ID),
            "early_data": bool(agreed & Flag.EARLY_DATA),
            "scheme": scheme or None,
            "peer_scheme": peer_scheme or None,
        }
    )


def _key_log_line(output: bytes) -> str:
    label, _, secret = output[_CLIENT_RANDOM_BYTES:].partition(b"\0")
    return f"{as_text(label)} {output[:_CLIENT_RANDOM_BYTES].hex()} {secret.hex()}"
