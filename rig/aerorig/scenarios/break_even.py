"""After how many messages a DTLS session has cost less air time than sealing each of them."""

import math
import statistics
from collections.abc import Iterable
from random import Random
from typing import Any

from pydantic import Field

from aerorig.analysis.air_time import air_time_s
from aerorig.core.ids import Side
from aerorig.core.settings import SettingError, Settings, validate
from aerorig.events import HandshakeStarted, MessageSent
from aerorig.events.log import EventLog
from aerorig.protocols.dtls.profile import Profile
from aerorig.protocols.dtls.session import RECORD_OVERHEAD_BYTES
from aerorig.protocols.sealed.module import start_modules
from aerorig.protocols.sealed.suites import (
    LONGEST_PLAINTEXT_BYTES,
    Mode,
    PartitionSettings,
    SuiteName,
)
from aerorig.scenarios.handshake import Handshake
from aerorig.scenarios.sealed import Exchange

Row = dict[str, Any]

_AIR_TIMES = ("dtls_handshake_air_s", "dtls_message_air_s", "sealed_message_air_s")
COLUMNS = (*_AIR_TIMES, "break_even_messages", "break_even_error")


class SealedAxes(Settings):
    """The axes of a campaign that set sealed messages against its DTLS sessions."""

    sealed_suite: SuiteName
    """The crypto partition's suite on both sides. This axis turns the comparison on."""
    sealed_mode: Mode = "auth"
    """HPKE's mode: `auth` also authenticates the sender."""
    message_bytes: int = Field(70, ge=1, le=LONGEST_PLAINTEXT_BYTES)
    """The size of each message. It must fit one DTLS record."""
    messages: int = Field(8, ge=1, le=1000)
    """How many messages each run sends."""
    sender: Side = "client"
    """The side that sends them."""


def choose_sealed(axes: Row, profile: Profile) -> SealedAxes | None:
    if not axes:
        return None
    sealed = validate(SealedAxes, axes, "sealed messages")
    if profile.protocol == "tls":
        raise SettingError("sealed messages", "they are compared with DTLS alone", ["protocol"])
    room = profile.mtu(sealed.sender) - RECORD_OVERHEAD_BYTES
    if sealed.message_bytes > room:
        cause = f"message_bytes: with this MTU a DTLS record holds at most {room}"
        raise SettingError("sealed messages", cause, ["message_bytes"])
    return sealed


class _SpoiltError(Exception):
    """A message or the handshake failed, so the run has nothing to compare."""


def break_even(handshake_s: float, dtls_message_s: float, sealed_message_s: float) -> float:
    """Give the least count at which the session has cost less, or infinity if it never does."""
    saving_s = round(sealed_message_s - dtls_message_s, 5)
    return math.floor(round(handshake_s / saving_s, 6)) + 1 if saving_s > 0 else math.inf


def measure_break_even(handshake: Handshake, sealed: SealedAxes) -> Row:
    """Give the handshake's result, and then send the messages in its session, and sealed."""
    result = handshake.measure(settle_first=True)
    row = result.model_dump(mode="json") | dict.fromkeys(COLUMNS)
    random = Random(handshake.configuration.seed)
    messages = [random.randbytes(sealed.message_bytes) for _ in range(sealed.messages)]
    try:
        if not result.ok:
            raise _SpoiltError("the handshake failed")
        events = handshake.record.events
        start, end = (
            events.index(handshake.record.of(k)[0]) for k in (HandshakeStarted, MessageSent)
        )
        handshake_air_s = air_time_s(events[start:end])
        dtls_s = _in_session(handshake, sealed, messages)
        sealed_s = _sealed(handshake, sealed, messages)
    except _SpoiltError as error:
        return row | {"break_even_error": str(error)}
    times_s = (handshake_air_s, dtls_s, sealed_s)
    row |= {name: round(time_s, 6) for name, time_s in zip(_AIR_TIMES, times_s, strict=True)}
    return row | {"break_even_messages": break_even(*times_s)}


def summarise_break_even(rows: Iterable[Row], sealed: SealedAxes | None) -> Row:
    """The count comes from the mean air times of the runs in which every message arrived."""
    compared, error = [], None
    for row in rows if sealed else ():
        error = error or row.get("break_even_error", row["error"])
        if row.get("break_even_messages"):
            compared.append({name: row[name] for name in COLUMNS})
    counts = [row["break_even_messages"] for row in compared]
    means_s = [
        round(statistics.fmean(row[name] for row in compared), 6) if compared else None
        for name in _AIR_TIMES
    ]
    count = break_even(*(each or 0.0 for each in means_s)) if compared else None
    return {
        **{name: sealed and getattr(sealed, name) for name in SealedAxes.model_fields},
        "break_even_runs": len(compared),
        **{f"mean_{name}": mean_s for name, mean_s in zip(_AIR_TIMES, means_s, strict=True)},
        "break_even_messages": count,
        "break_even_least": min(counts, default=None),
        "break_even_most": max(counts, default=None),
        "break_even_extrapolated": sealed and count and sealed.messages < count < math.inf,
        "break_even_error": error,
    }


def _in_session(handshake: Handshake, sealed: SealedAxes, messages: list[bytes]) -> float:
    """Give a message's mean air time. Each waits for the last to be acknowledged."""
    stop = handshake.run.complete(handshake.session.path.link.settle())
    start = len(handshake.record.events)
    for message in messages:
        if stop or handshake.send(sealed.sender, message) is None:
            raise _SpoiltError(f"DTLS: {stop or 'a message did not arrive'}")
        stop = handshake.run.complete(handshake.session.path.link.settle())
    if stop:
        raise _SpoiltError(f"DTLS: {stop}")
    return air_time_s(handshake.record.events[start:]) / len(messages)


def _sealed(handshake: Handshake, sealed: SealedAxes, messages: list[bytes]) -> float:
    """The same, on a link with the session's settings, seed and MTU."""
    bench, chosen, log = handshake.bench, handshake.configuration, EventLog()
    bench.run_parts.close()
    settings = PartitionSettings(suite=sealed.sealed_suite, mode=sealed.sealed_mode)
    modules = start_modules(bench, log, settings, chosen.seed)
    exchange = Exchange(bench, log, modules, chosen.link, chosen.seed)
    start = len(exchange.record.events)
    for message in messages:
        _, result = exchange.send(sealed.sender, message, mtu=chosen.profile.mtu(sealed.sender))
        if not result.ok:
            raise _SpoiltError(f"sealed: {result.error}")
    return air_time_s(exchange.record.events[start:]) / len(messages)
