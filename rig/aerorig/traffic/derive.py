"""Turns what a decoder logged into a traffic file."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import tomli_w

from aerorig.core.errors import UsageError
from aerorig.traffic.file import LARGEST_BYTES, MOST_PER_HOUR, SMALLEST_BYTES
from aerorig.traffic.logs import Sighting

_GONE_S = 1800.0
"""An aircraft that is silent for longer has left. Keep-alives on VHF come every 1,200 s."""
_RESENT_WITHIN_S = 120.0
_LEAST_AIRCRAFT_S = 600.0
_QUANTILES = 10
_ANSWERS: dict[str, dict[str, Any]] = {
    "CPDLC": {"reply_bytes": 20, "budget": "cpdlc-europe", "resend_s": 30},
    "ADS-C": {"reply_bytes": 8, "budget": "rsp-180", "one_way": True, "resend_s": 30},
    "airline": {"reply_bytes": 30},
}
_ON_HF = {"cpdlc-europe": "rcp-400", "rsp-180": "rsp-400"}
_OCEANIC_RESEND_S = 180


def derive_traffic(sightings: Iterable[Sighting], *, oceanic: bool) -> str:
    """An aircraft's time runs from its first frame to its last, so rates err on the high side."""
    heard_s: dict[str, float] = {}
    sent_s: dict[tuple[str, str], float] = {}
    sizes: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
    aircraft_s = 0.0
    for each in sorted(sightings, key=lambda each: each.time_s):
        silent_s = each.time_s - heard_s.get(each.aircraft, each.time_s)
        aircraft_s += silent_s if silent_s <= _GONE_S else 0
        heard_s[each.aircraft] = each.time_s
        if each.application:
            before_s = sent_s.get((each.aircraft, each.identity), -_RESENT_WITHIN_S)
            sent_s[each.aircraft, each.identity] = each.time_s
            if each.time_s - before_s >= _RESENT_WITHIN_S:
                sizes[each.application, each.sender].append(each.size_bytes)
    if not sizes or aircraft_s < _LEAST_AIRCRAFT_S:
        raise UsageError(
            f"the logs hold {sum(map(len, sizes.values()))} messages in {aircraft_s:.0f} s of "
            f"aircraft's time; a rate needs messages, and {_LEAST_AIRCRAFT_S:g} s or more"
        )
    hours = aircraft_s / 3600
    parts = [
        f"# Derived from {len(heard_s):,} aircraft, heard for {hours:,.2f} hours in all.\n"
        "# Rates and sizes are the logs'. Replies, budgets and resends are assumed.\n"
        "version = 1\n"
    ]
    if missing := {"aircraft", "ground"} - {sender for _, sender in sizes}:
        parts.append(f"# The logs hold no message from the {missing.pop()}: add those yourself.\n")
    for application in _ANSWERS:
        for sender in ("ground", "aircraft"):
            if found := sorted(sizes.get((application, sender), ())):
                table = tomli_w.dumps(_kind(application, sender, found, hours, oceanic))
                parts.append(f"[[transaction]]  # {len(found):,} messages\n{table}")
    return "\n".join(parts)


def _kind(
    application: str, sender: str, sizes: list[int], hours: float, oceanic: bool
) -> dict[str, Any]:
    count = min(len(sizes), _QUANTILES)
    picked = (sizes[(2 * part + 1) * len(sizes) // (2 * count)] for part in range(count))
    kind = {
        "name": f"{application} {'uplink' if sender == 'ground' else 'downlink'}",
        "sender": sender,
        "per_hour": min(float(f"{len(sizes) / hours:.3g}"), MOST_PER_HOUR),
        "bytes": [min(max(size, SMALLEST_BYTES), LARGEST_BYTES) for size in picked],
        **_ANSWERS[application],
    }
    if oceanic and "budget" in kind:
        kind |= {"budget": _ON_HF[kind["budget"]], "resend_s": _OCEANIC_RESEND_S}
    return kind
