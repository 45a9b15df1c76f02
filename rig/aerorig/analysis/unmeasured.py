"""Names the result's fields that a run leaves unknown, each with its reason."""

from aerorig.analysis.dtls_record import DtlsRecord
from aerorig.core.ids import SIDES, Side
from aerorig.events import EndpointStepped, ProgramComputed

_OF_A_SIDE = ("cpu_s", "peak_heap_bytes", "peak_stack_bytes", "timer_s")
_OF_DTLS_TIMERS = ("client_timer_s", "server_timer_s", "timer_expiries", "early_timer_expiries")
_OF_TCP = ("client_done_s", "round_trips", "tcp_resent_segments")
_TOTALS = ("total_s", "wait_s")
_ENCRYPTED = (
    *("alerts", "retransmitted_bytes", "partial_acks", "message_overhead_bytes"),
    *("sending_s", "resending_s", "waiting_s"),
)
_HIDDEN_BY_DTLS_13 = ("cert", "client_cert", "server_authentication", "client_authentication")
_HIDDEN_WITH_THE_TYPES = (
    *("client_bytes", "server_bytes", "total_bytes", "header_bytes"),
    *("datagrams", "largest_datagram", "datagrams_lost", "transcript_sha256", "link_s", "total_s"),
    *("bursts", "frames", "frames_lost", "frames_resent", "air_s", "wait_s"),
)
"""DTLS 1.3 and connection IDs hide each record's type, and so where the handshake ends."""


def unmeasured(dtls: DtlsRecord) -> dict[str, str]:
    reasons: dict[str, str] = {}
    for side in dtls.unreported:
        fields = [*(f"{side}_{name}" for name in _OF_A_SIDE), "timer_expiries"]
        reason = f"the {side} is not the agent, and reports nothing"
        reasons |= dict.fromkeys([*fields, "early_timer_expiries"], reason)
        reasons |= {"earliest_message_s": reason} if side == "server" else {}
    for each in dtls.of(ProgramComputed):
        del reasons[f"{each.side}_cpu_s"]
    for side in dtls.planned.expected.told:
        reasons |= _unknown_to_a_kit(dtls, side)
    if dtls.carries_on:
        peaks = (f"{side}_peak_{kind}_bytes" for side in SIDES for kind in ("heap", "stack"))
        reasons |= dict.fromkeys(
            peaks, "the session carried on, so its peaks are the first contact's"
        )
    if dtls.is_tls:
        reasons |= dict.fromkeys(_OF_DTLS_TIMERS, "TLS has no timer, and leaves resending to TCP")
    if dtls.lacks_keys:
        hides_types = dtls.wire.dtls == "1.3" or any(e.unknown_bytes for e in dtls.wire.datagrams)
        hidden = [*(_HIDDEN_WITH_THE_TYPES if hides_types else ())]
        hidden += _OF_TCP if hides_types and dtls.is_tls else ()
        hidden += _HIDDEN_BY_DTLS_13 if dtls.wire.dtls == "1.3" else ()
        reasons |= dict.fromkeys([*_ENCRYPTED, *hidden], dtls.why_no_keys)
    return reasons


def _unknown_to_a_kit(dtls: DtlsRecord, side: Side) -> dict[str, str]:
    """A total that left out a microcontroller's CPU time would be far too short."""
    steps, reasons = dtls.since_start(side, EndpointStepped), {}
    has_counter = dtls.record.start.bench[side]["cycles_per_s"]
    if not has_counter or (steps and not any(each.cpu_ns for each in steps)):
        totals = {"wall": (), "simulated": _TOTALS}.get(dtls.record.clock[0], (*_TOTALS, "link_s"))
        why = "has a `cycles` that never moved" if has_counter else "counts no cycles"
        fields = (f"{side}_cpu_s", f"{side}_cycles", *totals)
        reasons = dict.fromkeys(fields, f"the {side}'s port {why}")
    for peak in ("peak_heap_bytes", "peak_stack_bytes"):
        if not any(getattr(each, peak) for each in steps):
            reasons[f"{side}_{peak}"] = f"the {side}'s port doesn't report it"
    return reasons
