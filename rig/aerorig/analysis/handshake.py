"""Derives a handshake's result from its session's events, and from nothing else."""

from dataclasses import asdict
from typing import Any

from aerorig.analysis import tls
from aerorig.analysis.counts import DatagramCounts, count_bursts, count_datagrams
from aerorig.analysis.defects import recognise
from aerorig.analysis.dtls_record import DtlsRecord
from aerorig.analysis.fault_proof import outcomes
from aerorig.analysis.result import HandshakeResult
from aerorig.analysis.security import rate_security
from aerorig.analysis.shortcuts import ShortcutsShown
from aerorig.analysis.time_split import split_time
from aerorig.analysis.unmeasured import unmeasured
from aerorig.analysis.verdict import read_agreement, reasons_to_fail
from aerorig.core.ids import SIDES
from aerorig.events import (
    DatagramSent,
    EndpointChanged,
    EndpointStepped,
    HandshakeStarted,
    MessageReceived,
    ProgramComputed,
    TimerExpired,
)


def handshake_result(dtls: DtlsRecord) -> HandshakeResult:
    """The record must end where the handshake did."""
    record, planned, wire = dtls.record, dtls.planned, dtls.wire
    shortcuts, agreed = ShortcutsShown(dtls), read_agreement(dtls)
    error = next(reasons_to_fail(dtls, agreed, shortcuts), None)
    if error and planned.leads_on:
        error = f"first contact: {error}"
    if error and "hostname mismatch" in error and planned.expected.server_name == "assumed":
        error += "; give the profile the certificate's `server_name`, or check_server_name = false"
    if defect := next(recognise(dtls), None) if error else None:
        error = f"{error}; this is {defect}"
    ok, faults, security = error is None, outcomes(record), rate_security(dtls)

    expiries = record.of(TimerExpired)
    datagrams = tls.count_packets(dtls) if dtls.is_tls else count_datagrams(record, wire)
    early = sum(expiry.datagrams_in_transit > 0 for expiry in expiries)
    timer_warning = _blame_timer(planned.stated, early, datagrams.retransmitted_bytes)
    not_reached = [n for n in planned.drop if n > dtls.ended.handshake_datagrams]
    warnings = [*planned.warnings, *timer_warning, *_target_notes(dtls), *security.warnings]
    if dtls.lacks_keys:
        warnings.append(f"the Finished messages are not verified: {dtls.why_no_keys}")
    warnings += filter(None, [dtls.unseen_certificates])
    warnings += tls.warnings(dtls) if dtls.is_tls else ()
    told = planned.expected.told.get("server")
    if told and not told.cookie and wire.shortcuts.cookie and not dtls.carries_on:
        warnings.append("the server demanded a cookie, though the profile has none")
    if not_reached:
        warnings.append(
            f"datagram {', '.join(map(str, not_reached))} was never dropped: the handshake had "
            f"only {dtls.ended.handshake_datagrams}"
        )

    unknown = unmeasured(dtls)
    fields = dict(
        ok=ok,
        # After an injected fault, an early timer is more likely an effect than the cause.
        error=error and "; ".join([error, *([] if faults else timer_warning)]),
        warnings=warnings,
        not_measured=unknown,
        alerts=[f"{alert.sender}: {alert.name}" for alert in wire.alerts],
        timer_expiries=len(expiries),
        early_timer_expiries=early,
        dropped=[n for n in planned.drop if n not in not_reached],
        drops_not_reached=not_reached,
        faults=[each.what for each in faults if not each.shortfall],
        faults_not_shown=[each.what for each in faults if each.shortfall],
        known_defect=defect and defect.reference,
        **asdict(agreed),
        **shortcuts.fields({"server": agreed.cert, "client": agreed.client_cert}, ok=ok),
        **security.fields(ok=ok),
        **asdict(datagrams),
        **record.link.stated,
        **planned.stated,
        mutual=planned.expected.psk or "client" in planned.expected.authenticated,
        **_ran_on(dtls),
        **_times(dtls, datagrams, ok=ok),
    )
    if dtls.is_tls:
        fields |= {"dtls": None, "tls": agreed.dtls, **tls.result_fields(dtls, ok=ok)}
    result = HandshakeResult(**fields | dict.fromkeys(unknown))
    if "emulated" in (result.client_runs_on, result.server_runs_on):
        result.emulated_times = list(filter(result.is_emulated, HandshakeResult.model_fields))
    return result


def _blame_timer(stated: dict[str, Any], early: int, resent_bytes: int | None) -> list[str]:
    if not early:
        return []
    names = {"stock": "OpenSSL's stock timer (1 s, doubling)", "link": "the link's timer"}
    fixed_s = stated["client_timer_s"] or stated["server_timer_s"]
    advice = "" if stated["timer"] == "link" else "; `--timer link` fits the timer to the link"
    return [
        f"{names.get(stated['timer'], f'the timer of {fixed_s} s')} expired {early} times while "
        f"the link was still busy, and {resent_bytes or 0:,} bytes were resent{advice}"
    ]


def _target_notes(dtls: DtlsRecord) -> list[str]:
    notes = []
    for side in SIDES:
        target = dtls.record.start.bench[side]
        if target["runs_on"] == "emulated":
            notes.append(f"the {side} is emulated, so its CPU time says nothing of a board's")
        notes += filter(None, (target.get("timing_note"), target.get("caution")))
    return list(dict.fromkeys(notes))


def _ran_on(dtls: DtlsRecord) -> dict[str, Any]:
    start = dtls.record.start
    fields = dtls.record.ran_on | {"bench": start.bench["name"]}
    fields |= {"clock_reason": dtls.record.clock[1], "late_s": dtls.ended.late_s}
    for side in SIDES:
        target = start.bench[side]
        version = target.get("agent") or target.get("stack")
        name = dict.fromkeys((target["program"], version, (target["sha256"] or "")[:12]))
        fields |= {
            f"{side}_runs_on": target["runs_on"],
            f"{side}_program": " ".join(filter(None, name)),
            f"{side}_sha256": target["sha256"],
        }
    return fields


def _costs(dtls: DtlsRecord) -> dict[str, Any]:
    """Give what the handshake cost each side, as its agent or the kernel measured that."""
    fields: dict[str, Any] = {}
    for side in (side for side in SIDES if side not in dtls.unreported):
        steps = [each for each in dtls.since_start(side, EndpointStepped) if each.of_handshake]
        fields[f"{side}_cpu_s"] = sum(each.cpu_ns or 0 for each in steps) / 1e9
        fields[f"{side}_cycles"] = sum(each.cycles or 0 for each in steps) or None
        for peak in ("peak_heap_bytes", "peak_stack_bytes", "peak_program_heap_bytes"):
            fields[f"{side}_{peak}"] = getattr(steps[-1], peak) if steps else None
    for each in dtls.of(ProgramComputed):
        fields[f"{each.side}_cpu_s"] = each.cpu_ns / 1e9
    return fields


def _times(dtls: DtlsRecord, datagrams: DatagramCounts, *, ok: bool) -> dict[str, Any]:
    """A failed handshake has no time, so none can enter an average."""
    record, end_s = dtls.record, dtls.ended.time_s
    start_s = next((started.time_s for started in record.of(HandshakeStarted)), None)
    setup_s = None if start_s is None else start_s - dtls.planned.time_s
    fields: dict[str, Any] = _costs(dtls) | {"setup_s": setup_s, "link_s": None, "total_s": None}
    if ok and start_s is not None and setup_s is not None:
        if "client" in dtls.unreported:  # Starting the program is no part of the handshake.
            start_s = record.of(DatagramSent)[0].time_s
        start_s, end_s = tls.span_s(dtls) if dtls.is_tls else (start_s, _both_done_s(dtls))
        total_s = link_s = end_s - start_s
        if not record.clock[0].endswith(("wall", "+cpu")):
            total_s += sum(fields.get(f"{side}_cpu_s") or 0.0 for side in SIDES)
        resent_share = (datagrams.retransmitted_bytes or 0) / (datagrams.total_bytes or 1)
        fields |= asdict(split_time(record, start_s, end_s, resent_share))
        fields |= {"link_s": link_s, "total_s": total_s, "wait_s": setup_s + total_s}
        if "server" not in dtls.unreported:
            fields["earliest_message_s"] = _earliest_message_s(dtls) - start_s
    rounded = {name: value and round(value, 6) for name, value in fields.items()}
    return rounded | asdict(count_bursts(record, start_s or 0.0, end_s))


def _earliest_message_s(dtls: DtlsRecord) -> float:
    """The rig sends late after a handshake. Its end on the server is the best that any could do."""
    times_s = [each.time_s for each in dtls.of(MessageReceived) if each.side == "server"]
    changes = () if dtls.carries_on else dtls.since_start("server", EndpointChanged)
    return min(times_s + [each.happened_s for each in changes if each.state == "established"])


def _both_done_s(dtls: DtlsRecord) -> float:
    """Where a side reports nothing, the wire shows only when the client was done."""
    return max(
        change.happened_s
        for change in dtls.of(EndpointChanged)
        if change.state == "established" and (change.side == "client" or not dtls.unreported)
    )
