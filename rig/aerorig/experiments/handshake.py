"""Runs a handshake, and derives its result from the run's events."""

from dataclasses import asdict
from typing import Any

from aerorig.bench.link_settings import Link, RadioLink, noise_of
from aerorig.evidence.events import (
    SIDES,
    DatagramSent,
    EndpointChanged,
    HandshakeStarted,
    Measured,
    TimerExpired,
)
from aerorig.experiments.faults.defects import recognise
from aerorig.experiments.faults.proof import outcomes
from aerorig.experiments.foreign_profile import unapplied
from aerorig.experiments.result import HandshakeResult
from aerorig.experiments.security import rate_security
from aerorig.experiments.session import Session
from aerorig.experiments.shortcuts.findings import Findings, FirstContact
from aerorig.experiments.time_split import split_time
from aerorig.experiments.traffic import DatagramCounts, count_bursts, count_datagrams, read_wire
from aerorig.experiments.unmeasured import NO_KEYS, unmeasured
from aerorig.experiments.verdict import find_faults, lacks_keys, read_agreement

_LINK_FIELDS = {"rate", "channel", "load", "loss", "headers", "tx_lead_s"}


def measure_handshake(session: Session) -> HandshakeResult:
    """Where the profile has a reconnection, the result is of that, unless it never came to it."""
    result = _measure(session)
    if not (result.ok and session.reconnection):
        return result
    session.reconnect(FirstContact(result, read_wire(session.record), session.record))
    return _measure(session)


def _measure(session: Session) -> HandshakeResult:
    stop = session.handshake()
    session.link.confirm()
    for stack in session.foreign.values():
        stack.last_look()
    record, setup = session.record, session.setup
    wire = session.wire()
    findings = Findings(session.plan, wire, session.first_contact)
    agreed = read_agreement(session, wire)
    error = next(find_faults(session, wire, agreed, findings, stop), None)
    if error and session.reconnection:
        error = f"first contact: {error}"
    if error and "hostname mismatch" in error and _expects_default_name(session):
        error += "; give the profile the certificate's `server_name`, or check_server_name = false"
    defect = next(recognise(session, wire), None) if error else None
    if defect:
        error = f"{error}; this is {defect}"
    faults = outcomes(record)

    expiries = record.of(TimerExpired)
    early = sum(expiry.datagrams_in_transit > 0 for expiry in expiries)
    datagrams = count_datagrams(record, wire)
    timer_warning = _blame_timer(session, early, datagrams.retransmitted_bytes)
    not_reached = sorted(n for n in setup.drop if n > session.injector.handshake_datagrams)
    warnings = [*session.plan.substitutions, *session.sides.warnings, *timer_warning]
    warnings += _target_notes(session)
    security = rate_security(session, wire, agreed)
    warnings += security.warnings
    warnings += unapplied(setup.profile, session.bench.file)
    warnings += _unapplied_loss(setup.link)
    if lacks_keys(session, wire):
        warnings.append(f"the Finished messages are not verified: {NO_KEYS}")
    if not_reached:
        warnings.append(
            f"datagram {', '.join(map(str, not_reached))} was never dropped: the handshake had "
            f"only {session.injector.handshake_datagrams}"
        )

    unknown = unmeasured(session, wire)
    fields = dict(
        ok=error is None,
        # After an injected fault, an early timer is more likely an effect than the cause.
        error=error and "; ".join([error, *([] if faults else timer_warning)]),
        warnings=warnings,
        not_measured=unknown,
        alerts=[f"{alert.sender}: {alert.name}" for alert in wire.alerts],
        timer_expiries=len(expiries),
        early_timer_expiries=early,
        dropped=sorted(setup.drop.difference(not_reached)),
        drops_not_reached=not_reached,
        faults=[each.what for each in faults if not each.shortfall],
        faults_not_shown=[each.what for each in faults if each.shortfall],
        known_defect=defect and defect.reference,
        **asdict(agreed),
        **findings.fields({"server": agreed.cert, "client": agreed.client_cert}, ok=error is None),
        **security.fields(ok=error is None),
        **asdict(datagrams),
        **_conditions(session),
        **_times(session, datagrams, ok=error is None),
    )
    result = HandshakeResult(**fields | dict.fromkeys(unknown))
    result.emulated_times = list(filter(result.is_emulated, HandshakeResult.model_fields))
    record.add(Measured(result=result.model_dump(mode="json")))
    return result


def _expects_default_name(session: Session) -> bool:
    profile = session.plan.profile
    return profile.server_certificate is not None and profile.server_name is None


def _blame_timer(session: Session, early_expiries: int, resent_bytes: int | None) -> list[str]:
    if not early_expiries:
        return []
    timer = session.setup.profile.timer
    name = {"stock": "OpenSSL's stock timer (1 s, doubling)", "link": "the link's timer"}
    advice = "" if timer == "link" else "; `--timer link` fits the timer to the link"
    return [
        f"{name.get(str(timer), f'the timer of {timer} s')} expired {early_expiries} times while "
        f"the link was still busy, and {resent_bytes or 0:,} bytes were resent{advice}"
    ]


def _unapplied_loss(link: Link) -> list[str]:
    if isinstance(link, RadioLink) and link.implementation_loss_db and link.snr_db is None:
        return ["the implementation loss was not applied, because the link has no SNR"]
    return []


def _target_notes(session: Session) -> list[str]:
    notes = []
    for side in SIDES:
        target = session.record.start.bench[side]
        if target["runs_on"] == "emulated":
            notes.append(f"the {side} is emulated, so its CPU time says nothing of a board's")
        notes += filter(None, (target.get("timing_note"), target.get("caution")))
    return list(dict.fromkeys(notes))


def _conditions(session: Session) -> dict[str, Any]:
    """Say what the run ran on, and under which settings."""
    start, link, plan = session.record.start, session.setup.link, session.plan
    fields = {
        "seed": start.seed,
        "mode": start.mode,
        "notice": start.bench["radios"].get(link.name, {}).get("notice"),
        "clock": start.clock,
        "bench": start.bench["name"],
        "link": link.name,
        **link.presets,
        "overrides": link.overrides,
        **link.model_dump(include=_LINK_FIELDS),
        **noise_of(link),
        "profile": plan.profile.name,
        "mutual": plan.profile.mutual or plan.profile.psk,
        "timer": plan.profile.timer if isinstance(plan.profile.timer, str) else "fixed",
    }
    for side in SIDES:
        target = start.bench[side]
        name = (target["program"], target.get("agent"), (target["sha256"] or "")[:12])
        fields |= {
            f"{side}_runs_on": target["runs_on"],
            f"{side}_program": " ".join(filter(None, name)),
            f"{side}_sha256": target["sha256"],
            f"{side}_known_answers": session.known_answers.get(side, []),
            f"{side}_timer_s": session.timers_s[side],
        }
    if agents := [side for side in SIDES if side not in session.foreign]:
        fields |= {
            "dtls_library": f"OpenSSL {start.bench[agents[0]]['openssl']}",
            "kex_library": plan.kex.library,
            "cert_library": " + ".join(dict.fromkeys(each.library for each in plan.certs.values()))
            or None,
        }
    return fields


def _times(session: Session, datagrams: DatagramCounts, ok: bool) -> dict[str, Any]:
    """Give times and costs. A failed run has no handshake time, so none can enter an average."""
    record = session.record
    start_s = next((started.time_s for started in record.of(HandshakeStarted)), None)
    setup_s = None if start_s is None else start_s - session.began_s
    end_s = session.scheduler.now_s
    costs = {side: each.costs for side, each in session.endpoints.items() if each.costs}
    link_s = total_s = None
    split: dict[str, float] = {}
    if ok and start_s is not None:
        if "client" in session.foreign:  # Starting the program is no part of the handshake.
            start_s = record.of(DatagramSent)[0].time_s
        end_s = _end_s(session)
        total_s = link_s = end_s - start_s
        resent_share = (datagrams.retransmitted_bytes or 0) / (datagrams.total_bytes or 1)
        split = asdict(split_time(record, start_s, end_s, resent_share))
        if not (session.live or session.setup.cpu_on_clock):
            total_s += sum(each.cpu_s for each in costs.values())
    fields: dict[str, Any] = {"setup_s": setup_s, "link_s": link_s, "total_s": total_s, **split}
    if setup_s is not None and total_s is not None:
        fields["wait_s"] = setup_s + total_s
    for side, each in costs.items():
        fields |= {f"{side}_{name}": value for name, value in asdict(each).items()}
    rounded = {name: value and round(value, 6) for name, value in fields.items()}
    return rounded | asdict(count_bursts(record, start_s or 0.0, end_s))


def _end_s(session: Session) -> float:
    """Give the time at which both sides were done. With another stack, it is the client's."""
    return max(
        change.happened_s
        for change in session.record.of(EndpointChanged)
        if change.state == "established" and (change.side == "client" or not session.foreign)
    )
