"""Sets a configuration beside a published figure, and beside the time that its bytes alone need."""

from collections.abc import Mapping
from typing import Any

from aerorig.campaigns.journal import Row
from aerorig.campaigns.matrix import Cell
from aerorig.core.ids import SIDES, Side
from aerorig.evidence import published
from aerorig.protocols.dtls.profile import Profile
from aerorig.targets.catalogue import Catalogue, fold

_PIS = ("pi2", "pi4")
_STILL_IN_USE = {"DHE-RSA": ("ffdhe2048", "RSA-2048"), "ECDH-ECDSA": ("P-256", "ECDSA-P256")}
"""Johansson and Strahl's classical suites. Anything else is a substitute."""


def compare(
    configuration: Cell,
    with_thesis: bool,
    catalogue: Catalogue,
    figures: Row,
    bench: Mapping[str, Any],
) -> Row:
    """`figures` sum up its runs, and `bench` is as the campaign's record describes it."""
    notes, link, profile = configuration.notes, configuration.link, configuration.profile
    rate, mean_bytes = getattr(link, "rate", None), figures["mean_total_bytes"]
    one_rate = not getattr(link, "rate_to_aircraft", None)
    columns: Row = {
        "serialisation_s": None,
        "ends_s": _ends_s(figures, getattr(link, "delay_s", 0.0)),
        **{f"{side}_memory_bytes": _memory_bytes(figures, side) for side in SIDES},
        "published_by": notes.published_by,
        "published_s": notes.published_s,
        "published_bytes": None,
        "published_memory": notes.published_memory,
        "published_note": "",
    }
    if mean_bytes and isinstance(rate, int) and one_rate:
        columns["serialisation_s"] = round(8 * mean_bytes / rate, 6)
    if columns["ends_s"] is not None and "total_s" in figures["emulated_times"]:
        columns["emulated_times"] = sorted([*figures["emulated_times"], "ends_s"])
    if notes.published_suite:
        columns |= _on_a_pi(notes.published_suite, profile, catalogue, figures, bench)
    elif with_thesis and not notes.published_by:
        row = published.thesis_handshake(catalogue, profile.kex, profile.cert)
        if row and (column := f"{link.name}_total_s") in row:
            columns["published_by"] = "Hamel 2023" + ("" if row[column] else ", where it failed")
            labels = map(catalogue.substitution, (profile.kex, profile.cert))
            columns["published_note"] = "; ".join(filter(None, labels))
            if row[column]:
                columns["published_s"] = float(row[column])
                columns["published_bytes"] = int(row["total_bytes"])
    return columns


def _ends_s(figures: Row, delay_s: float) -> float | None:
    """Give the mean time of a TLS handshake without the link's delay.

    Work can hide behind packets in flight, so it is at least what one core would need for both.
    """
    cpu_s = [figures[f"mean_{side}_cpu_s"] for side in SIDES]
    if figures["mean_round_trips"] is None or None in cpu_s:
        return None
    undelayed_s = figures["mean_total_s"] - 2 * delay_s * figures["mean_round_trips"]
    return round(float(max(undelayed_s, sum(cpu_s))), 6)


def _memory_bytes(figures: Row, side: Side) -> float | None:
    """Give the whole program's heap and the stack, which is what Valgrind's massif counts."""
    heap, stack = (figures[f"mean_{side}_peak_{kind}_bytes"] for kind in ("program_heap", "stack"))
    return None if heap is None or stack is None else round(heap + stack)


def _on_a_pi(
    suite: str, profile: Profile, catalogue: Catalogue, figures: Row, bench: Mapping[str, Any]
) -> Row:
    """Give Johansson and Strahl's figures, but never beside runs that did less of the work."""
    theirs = published.pi_handshakes()[suite]
    source = {"published_by": f"Johansson and Strahl: {suite}, {theirs.security_bits} bit"}
    withheld = source | {"published_s": None, "published_memory": ""}
    for side in SIDES:
        if bench[side].get("board") not in _PIS or bench[side]["runs_on"] == "local":
            reason = f"not compared: both their ends ran on a Pi, and the {side} here is no Pi"
            return withheld | {"published_note": reason}
    if (profile.protocol, profile.dtls) != ("tls", "1.2"):
        return withheld | {"published_note": "not compared: theirs is TLS 1.2"}
    if figures["stage"] == "reconnection" or profile.raw_keys or profile.reuse_kex_key:
        return withheld | {"published_note": "not compared: theirs is a full handshake"}
    algorithms = (catalogue.find(profile.kex).name, catalogue.find(profile.cert).name)
    substitutes = [] if _STILL_IN_USE.get(suite) == algorithms else [" with ".join(algorithms)]
    if fold("AES_128_GCM") not in fold(profile.cipher_suite or ""):
        substitutes.append("another cipher than AES-128-GCM")
    return source | {
        "published_s": theirs.time_s,
        "published_memory": f"client {theirs.client_kb:,} kB, server {theirs.server_kb:,} kB",
        "published_note": f"substitute: {', '.join(substitutes)}" if substitutes else "",
    }
