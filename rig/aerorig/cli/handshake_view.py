"""How handshakes look on a terminal."""

import json
import statistics
from collections.abc import Sequence

from rich import box
from rich.table import Table

from aerorig.analysis.result import HandshakeResult
from aerorig.cli.common import console
from aerorig.events import RunEvent
from aerorig.report.timeline import timeline


def show_run(
    result: HandshakeResult, events: Sequence[RunEvent], earlier: Sequence[RunEvent]
) -> None:
    out = console()
    out.print(_heading(result))
    table = Table(box=box.SIMPLE_HEAD)
    for title in ("Sent, s", "Arrived, s"):
        table.add_column(title, justify="right")
    table.add_column("From")
    for title in ("Bytes", "Packets" if result.protocol == "tls" else "Datagrams"):
        table.add_column(title, justify="right")
    table.add_column("What")
    for entry in timeline(events, earlier):
        flight = entry.size_bytes is not None
        table.add_row(
            f"{entry.time_s:.3f}",
            "" if entry.arrived_s is None else f"{entry.arrived_s:.3f}",
            entry.who + (" →" if flight else ""),
            f"{entry.size_bytes:,}" if flight else "",
            str(entry.datagrams or ""),
            entry.what,
            style="red" if entry.is_fault else None if flight else "dim",
        )
    out.print(table)
    facts = Table.grid(padding=(0, 2))
    for row in _facts(result):
        facts.add_row(*row)
    out.print(facts)
    for warning in result.warnings:
        out.print(f"Note: {warning}", style="yellow")
    out.print(_verdict(result), style="bold green" if result.ok else "bold red")


def show_line(result: HandshakeResult, *, first: bool) -> None:
    if first:
        console().print(_heading(result))
    notes = "".join(f" Note: {warning}." for warning in result.warnings if result.ok)
    print(
        f"seed {result.seed}: {_count(result.total_bytes)} bytes, {_resent(result)}. "
        f"{_verdict(result)}{notes}"
    )


def show_spread(results: Sequence[HandshakeResult], runs: int) -> None:
    completed = [each.link_s for each in results if each.link_s is not None]
    line = f"{sum(each.ok for each in results)} of {runs} completed"
    if completed:
        line += (
            f"; those took {min(completed):.3f} to {max(completed):.3f} s on the link, "
            f"median {statistics.median(completed):.3f} s{_label(results[0], 'link_s')}"
        )
    print(line)


def _unit(result: HandshakeResult) -> str:
    return "packets" if result.protocol == "tls" else "datagrams"


def _noise(result: HandshakeResult) -> str:
    if result.snr_db is None:
        return "no noise"
    return f"SNR {result.snr_db:g} dB, implementation loss {result.implementation_loss_db:g} dB"


def _heading(result: HandshakeResult) -> str:
    channel = f", {result.channel}, {_noise(result)}" if result.channel else ""
    loss = f", {100 * result.loss:g} % of {_unit(result)} lost" if result.loss else ""
    rate = "an adaptive rate" if isinstance(result.rate, str) else f"{result.rate:,} bit/s"
    load = f", {result.load:.0%} other traffic" if result.load else ""
    changes = ", ".join(f"{key}={json.dumps(value)}" for key, value in result.overrides.items())
    return (
        f"{result.link.upper()} at {rate}{channel}{load}{loss}; seed {result.seed}\n"
        f"Equipment: {result.equipment}; conditions: {result.conditions}"
        f"{changes and f'; but with {changes}'}\n"
        f"Mode: {result.mode}, on the {result.clock} clock; "
        f"client {result.client_runs_on}, server {result.server_runs_on}"
        + (f"\nWhy this clock: {result.clock_reason}" if result.clock_reason else "")
    )


def _facts(r: HandshakeResult) -> list[tuple[str, str]]:
    cert = r.cert or ("a hidden certificate" if "cert" in r.not_measured else None)
    client_cert = r.client_cert and f"client {r.client_cert}"
    terms = (r.negotiated, r.kex, cert, client_cert, r.cipher_suite)
    rows = [("Negotiated", ", ".join(filter(None, terms))), *_security(r)]
    if any("not the agent" in reason for reason in r.not_measured.values()):
        rows.append(("Programs", f"client {r.client_program}, server {r.server_program}"))
    if r.dtls_library:
        certificates = f"; certificates {r.cert_library}" if r.cert_library else ""
        rows.append(("Libraries", f"key exchange {r.kex_library}{certificates}"))
    if r.total_bytes is not None:
        transport = "TCP" if r.protocol == "tls" else "UDP"
        rows += [
            ("Bytes", f"client {r.client_bytes:,}, server {r.server_bytes:,}, {_resent(r)}"),
            ("Headers", f"{r.header_bytes:,} bytes of {r.headers} IPv6 and {transport} headers"),
            (
                "On air",
                f"{r.air_s:.3f} s; {r.bursts} bursts; of {r.frames} frames {r.frames_lost} "
                f"lost; {r.frames_resent} resent by the link",
            ),
        ]
    rows += [
        *(_tcp(r) if r.protocol == "tls" else [("Timer", _timers(r))]),
        (
            "CPU",
            f"client {_cpu(r.client_cpu_s)}{_label(r, 'client_cpu_s')}, "
            f"server {_cpu(r.server_cpu_s)}{_label(r, 'server_cpu_s')}",
        ),
        (
            "Peak heap",
            f"client {_size(r.client_peak_heap_bytes)}, server {_size(r.server_peak_heap_bytes)}",
        ),
        (
            "Peak stack",
            f"client {_size(r.client_peak_stack_bytes)}, server {_size(r.server_peak_stack_bytes)}",
        ),
    ]
    if r.late_s is not None:
        rows.append(
            ("Lateness", f"a busy PC held the rig up by at most {r.late_s:.3f} s at a time")
        )
    if r.setup_s is None:
        return [row for row in rows if row[0] == "On air"]
    rows.append(
        ("Logon" if r.link == "hf" else "Link set-up", f"{r.setup_s:.3f} s, not counted below")
    )
    return rows if r.negotiated else rows[1:]


def _tcp(r: HandshakeResult) -> list[tuple[str, str]]:
    settings = f"{r.congestion_control}, initial window {r.initial_window}, MTU {r.ip_mtu}"
    rows = [("TCP", f"{settings}; segments resent: {_count(r.tcp_resent_segments)}")]
    if r.round_trips is not None:
        done = f"{r.client_done_s:.3f} s{_label(r, 'client_done_s')}"
        rows += [
            ("Round trips", f"{r.round_trips:g}, counted from the first SYN"),
            (
                "Steps",
                f"TCP connected at {r.tcp_connect_s:.3f} s, and the client was done at {done}",
            ),
        ]
    if r.timing_error_s is not None:
        rows.append(
            ("Timing error", f"the rig and a busy PC added up to {1000 * r.timing_error_s:.1f} ms")
        )
    return rows


def _timers(result: HandshakeResult) -> str:
    if result.timer == "stock" and not result.not_measured:
        return "OpenSSL's stock timer"

    def timer(side: str, timer_s: float | None) -> str:
        own = "its own" if f"{side}_timer_s" in result.not_measured else "OpenSSL's"
        return f"{side} {timer_s:g} s" if timer_s else f"{side} {own}"

    client, server = timer("client", result.client_timer_s), timer("server", result.server_timer_s)
    return f"{result.timer}: {client}, {server}"


def _cpu(cpu_s: float | None) -> str:
    return "not measured" if cpu_s is None else f"{cpu_s * 1e3:.2f} ms"


def _count(count: int | None) -> str:
    return "unknown" if count is None else f"{count:,}"


def _security(r: HandshakeResult) -> list[tuple[str, str]]:
    rows = []
    if r.handshake:
        rows.append(("Handshake", ", ".join([r.handshake, *r.shortcuts])))
    if r.security_tier:
        level = f", level {r.security_level}" if r.security_level else ""
        rows.append(("Security", r.security_tier + level))
    if r.forward_secrecy is not None:
        rows.append(("Forward secrecy", "yes" if r.forward_secrecy else "no"))
    if r.server_authentication:
        sides = f"server: {r.server_authentication}; client: {r.client_authentication}"
        rows.append(("Authentication", sides))
    if r.earliest_message_s is not None and r.stage == "reconnection":
        time = f"{r.earliest_message_s:.3f} s{_label(r, 'earliest_message_s')}"
        is_measured = "early data" in r.shortcuts or r.handshake == "none"
        rows.append(("First message", f"{'arrived after' if is_measured else 'not before'} {time}"))
    if r.first_contact_s is not None:
        time = f"{r.first_contact_s:.3f} s{_label(r, 'first_contact_s')}"
        cost = f"{time} and {r.first_contact_bytes:,} bytes"
        rows.append(("First contact", f"{cost} on {r.first_contact_link}, not counted here"))
    return rows


def _size(size_bytes: int | None) -> str:
    return "not measured" if size_bytes is None else f"{size_bytes / 1000:,.0f} kB"


def _resent(result: HandshakeResult) -> str:
    resent, by = result.retransmitted_bytes, "TCP" if result.protocol == "tls" else "DTLS"
    return "resends unknown" if resent is None else f"{resent:,} resent by {by}"


def _verdict(result: HandshakeResult) -> str:
    if not result.ok:
        return f"Failed: {result.error}"
    if result.link_s is None:
        return "Completed, in a time that can't be told without a key log."
    if result.clock == "wall":
        return f"Completed in {result.link_s:.3f} s{_label(result, 'link_s')}."
    return (
        f"Completed in {result.link_s:.3f} s on the link{_label(result, 'link_s')}, "
        f"{result.total_s:.3f} s with CPU time{_label(result, 'total_s')}."
    )


def _label(result: HandshakeResult, field: str) -> str:
    return " (emulated)" if result.is_emulated(field) else ""
