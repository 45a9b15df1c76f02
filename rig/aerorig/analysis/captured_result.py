"""The result of a session in a capture. docs/reference/fields.md explains each field."""

from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel

from aerorig.analysis.captured import CapturedHandshake
from aerorig.analysis.policy.findings import Finding
from aerorig.analysis.policy.policy import Policy
from aerorig.analysis.security import Security
from aerorig.core.ids import SIDES, Side
from aerorig.events import AlgorithmFacts, KeysShown

_SIZES = ("client_bytes", "server_bytes", "total_bytes", "datagrams", "largest_datagram")
_CERTIFICATES = ("cert", "client_cert", "mutual", "security_tier", "security_level")


class Spread(BaseModel):
    """Of `link_s` over the runs. A run that failed counts as the longest, and has no time."""

    completed: int
    shortest_s: float | None
    median_s: float | None
    longest_s: float | None
    error: str | None


class Prediction(BaseModel):
    runs: int
    seed: int
    is_best_case: bool
    flights: list[tuple[Side, list[int]]]
    """Who sends each, and the sizes of its datagrams."""
    link_timer: Spread
    stock_timer: Spread
    assumptions: list[str]


class CapturedResult(BaseModel):
    """One session of a capture. Fields that a handshake's result has too mean the same here."""

    version: int = 1
    session: int
    verdict: Literal["passed", "failed", "not shown"]
    ok: bool | None
    error: str | None
    warnings: list[str]
    not_measured: dict[str, str]
    policy: str
    policy_sha256: str
    findings: list[Finding]

    client: str
    server: str
    first_packet: int
    start_unix_s: float
    captured_s: float | None

    dtls: str | None
    cipher_suite: str | None
    kex: str | None
    cert: str | None
    client_cert: str | None
    mutual: bool | None
    handshake: Literal["full", "resumed or psk"] | None
    cookie: bool
    connection_ids: bool
    renegotiations: int
    finished: dict[Side, bool | None]
    security_tier: str | None
    security_level: int | None
    security_weakness: list[str]
    alerts: list[str] | None

    client_bytes: int | None
    server_bytes: int | None
    total_bytes: int | None
    datagrams: int | None
    largest_datagram: int | None
    retransmitted_bytes: int | None

    link: str | None = None
    mode: Literal["predicted"] | None = None
    equipment: str | None = None
    conditions: str | None = None
    overrides: dict[str, Any] | None = None
    setup_s: float | None = None
    timer: Literal["link", "stock"] | None = None
    link_s: float | None = None
    prediction: Prediction | None = None


@dataclass(frozen=True)
class Named:
    """The algorithms on the wire, as the agent names them."""

    kex: AlgorithmFacts | None
    keys: dict[Side, KeysShown | None]


def captured_result(
    number: int, each: CapturedHandshake, named: Named, policy: Policy, findings: list[Finding]
) -> CapturedResult:
    wire, session, (ok, error) = each.wire, each.session, each.outcome
    verdicts, first = {finding.verdict for finding in findings}, session.captured[0][1]
    failed, unshown = ok is False or "broken" in verdicts, ok is None or "not shown" in verdicts
    is_full, unknown = wire.shortcuts.identity is None, _unmeasured(each)
    signers = [keys for keys in named.keys.values() if keys]
    security = Security(
        [named.kex], [key for keys in signers for key in keys.chain] or [None], False
    )
    client, server = (keys and keys.algorithm for keys in map(named.keys.get, SIDES))
    end_s = None if each.end is None or each.gap else session.captured[each.end][1].time_s
    fields: dict[str, Any] = dict(
        session=number,
        verdict="failed" if failed else "not shown" if unshown else "passed",
        ok=ok,
        error=error,
        warnings=[*_warnings(each), *security.warnings],
        not_measured=unknown,
        policy=policy.paths[0].name,
        policy_sha256=policy.sha256,
        findings=findings,
        client=str(session.client),
        server=str(session.server),
        first_packet=first.packet,
        start_unix_s=first.time_s,
        captured_s=None if end_s is None else round(end_s - first.time_s, 6),
        dtls=wire.dtls,
        cipher_suite=wire.cipher_suite,
        kex=policy.named("groups", [wire.group]) if wire.group else None,
        cert=server,
        client_cert=client,
        mutual=named.keys["client"] is not None if is_full else None,
        handshake=wire.dtls and ("full" if is_full else "resumed or psk"),
        cookie=wire.shortcuts.cookie,
        connection_ids=any(wire.connection_ids.values()),
        renegotiations=len(wire.renegotiations),
        finished=wire.finished,
        alerts=[f"{alert.sender}: {alert.name}" for alert in wire.alerts],
        **security.fields(ok=bool(ok) and is_full),
        **_sizes(each),
    )
    return CapturedResult(**fields | dict.fromkeys(unknown))


def _sizes(each: CapturedHandshake) -> dict[str, int]:
    counted = [(each.session.captured[i], each.wire.datagrams[i]) for i in each.counted]
    sizes = {
        f"{side}_bytes": sum(reading.handshake_bytes for (by, _), reading in counted if by == side)
        for side in SIDES
    }
    return sizes | {
        "total_bytes": sum(sizes.values()),
        "datagrams": len(counted),
        "largest_datagram": max((len(sent.payload) for (_, sent), _ in counted), default=0),
        "retransmitted_bytes": sum(reading.retransmitted_bytes or 0 for _, reading in counted),
    }


def _unmeasured(each: CapturedHandshake) -> dict[str, str]:
    """A handshake that isn't all there has no size, so that it can meet no limit."""
    wire, reasons, (ok, error) = each.wire, dict[str, str](), each.outcome
    if not ok:
        reasons |= dict.fromkeys((*_SIZES, "retransmitted_bytes"), str(error))
    if hidden := each.why_hidden:
        fields = ["alerts", "retransmitted_bytes"]
        fields += _SIZES if any(reading.unknown_bytes for reading in wire.datagrams) else ()
        fields += _CERTIFICATES if wire.dtls == "1.3" and not each.is_verified else ()
        reasons |= dict.fromkeys(fields, hidden)
    return reasons


def _warnings(each: CapturedHandshake) -> list[str]:
    session, notes = each.session, list(each.session.moves)
    if each.outcome[0] and not each.is_verified:
        notes.append(f"the Finished messages are not verified: {each.why_hidden}")
    elif each.outcome[0] and each.wire.why_unreadable:
        notes.append(each.wire.why_unreadable)
    if session.duplicates:
        notes.append(f"{session.duplicates} datagrams are copies of others, and don't count")
    return notes
