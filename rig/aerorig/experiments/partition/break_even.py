"""After how many messages a DTLS session has cost less air time than sealing each of them."""

import math
import statistics
from collections.abc import Iterable
from random import Random
from typing import Any

from pydantic import Field

from aerorig.evidence.air_time import air_time_s
from aerorig.evidence.events import HandshakeStarted, Side
from aerorig.evidence.log import EventLog
from aerorig.experiments.handshake import measure_handshake
from aerorig.experiments.partition.exchange import Exchange
from aerorig.experiments.partition.module import start_modules
from aerorig.experiments.partition.settling import settle
from aerorig.experiments.partition.suites import (
    LONGEST_PLAINTEXT_BYTES,
    Mode,
    PartitionSettings,
    SuiteName,
)
from aerorig.experiments.profile import Profile
from aerorig.experiments.session import RECORD_OVERHEAD_BYTES, Session
from aerorig.settings import SettingError, Settings, validate

Row = dict[str, Any]

_AIR_TIMES = ("dtls_handshake_air_s", "dtls_message_air_s", "sealed_message_air_s")
COLUMNS = (*_AIR_TIMES, "break_even_messages", "break_even_error")


class Contest(Settings):
    """The axes of a campaign that set sealed messages against its DTLS sessions."""

    sealed_suite: SuiteName
    sealed_mode: Mode = "auth"
    message_bytes: int = Field(70, ge=1, le=LONGEST_PLAINTEXT_BYTES)
    messages: int = Field(8, ge=1, le=1000)
    sender: Side = "client"


def choose_contest(axes: Row, profile: Profile) -> Contest | None:
    if not axes:
        return None
    contest = validate(Contest, axes, "sealed messages")
    room = profile.mtu(contest.sender) - RECORD_OVERHEAD_BYTES
    if contest.message_bytes > room:
        cause = f"message_bytes: with this MTU a DTLS record holds at most {room}"
        raise SettingError("sealed messages", cause, ["message_bytes"])
    return contest


class _SpoiltError(Exception):
    """A message or the handshake failed, so the run has nothing to compare."""


def break_even(handshake_s: float, dtls_message_s: float, sealed_message_s: float) -> float:
    """Give the least count at which the session has cost less, or infinity if it never does."""
    saving_s = round(sealed_message_s - dtls_message_s, 5)
    return math.floor(round(handshake_s / saving_s, 6)) + 1 if saving_s > 0 else math.inf


def measure_contest(session: Session, contest: Contest) -> Row:
    """Give the handshake's result, and then send the messages in its session, and sealed."""
    handshake_air_s = 0.0

    def count_handshake() -> None:
        nonlocal handshake_air_s
        settle(session.link, session.scheduler)  # A link that fails here fails the handshake.
        events = session.record.events
        start = events.index(session.record.of(HandshakeStarted)[0])
        handshake_air_s = air_time_s(events[start:])

    session.before_probing = count_handshake
    result = measure_handshake(session)
    row = result.model_dump(mode="json") | dict.fromkeys(COLUMNS)
    random = Random(session.setup.seed)
    messages = [random.randbytes(contest.message_bytes) for _ in range(contest.messages)]
    try:
        if not result.ok:
            raise _SpoiltError("the handshake failed")
        dtls_s = _in_session(session, contest, messages)
        sealed_s = _sealed(session, contest, messages)
    except _SpoiltError as error:
        return row | {"break_even_error": str(error)}
    times_s = (handshake_air_s, dtls_s, sealed_s)
    row |= {name: round(time_s, 6) for name, time_s in zip(_AIR_TIMES, times_s, strict=True)}
    return row | {"break_even_messages": break_even(*times_s)}


def summarise_contest(rows: Iterable[Row], contest: Contest | None) -> Row:
    """The count comes from the mean air times of the runs in which every message arrived."""
    compared, error = [], None
    for row in rows if contest else ():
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
        **{name: contest and getattr(contest, name) for name in Contest.model_fields},
        "break_even_runs": len(compared),
        **{f"mean_{name}": mean_s for name, mean_s in zip(_AIR_TIMES, means_s, strict=True)},
        "break_even_messages": count,
        "break_even_least": min(counts, default=None),
        "break_even_most": max(counts, default=None),
        "break_even_extrapolated": contest and count and contest.messages < count < math.inf,
        "break_even_error": error,
    }


def _in_session(session: Session, contest: Contest, messages: list[bytes]) -> float:
    """Give a message's mean air time. Each waits for the last to be acknowledged."""
    stop = settle(session.link, session.scheduler)
    start = len(session.record.events)
    for message in messages:
        if stop or session.send(contest.sender, message) is None:
            raise _SpoiltError(f"DTLS: {stop or 'a message did not arrive'}")
        stop = settle(session.link, session.scheduler)
    if stop:
        raise _SpoiltError(f"DTLS: {stop}")
    return air_time_s(session.record.events[start:]) / len(messages)


def _sealed(session: Session, contest: Contest, messages: list[bytes]) -> float:
    """The same, on a link with the session's settings, seed and MTU."""
    bench, setup, log = session.bench, session.setup, EventLog()
    bench.run_parts.close()
    settings = PartitionSettings(suite=contest.sealed_suite, mode=contest.sealed_mode)
    modules = start_modules(bench, log, settings, setup.seed)
    exchange = Exchange(bench, log, modules, setup.link, setup.seed)
    start = len(exchange.record.events)
    for message in messages:
        _, result = exchange.send(contest.sender, message, mtu=setup.profile.mtu(contest.sender))
        if not result.ok:
            raise _SpoiltError(f"sealed: {result.error}")
    return air_time_s(exchange.record.events[start:]) / len(messages)
