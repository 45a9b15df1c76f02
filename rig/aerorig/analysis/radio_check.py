"""What a check of the radios found, and the values that it proposes, from its bursts alone."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from statistics import linear_regression, mean, median
from typing import Any

from aerorig.core.ids import AIRCRAFT, GROUND
from aerorig.events import RadioTopic, RadioTried
from aerorig.events.records import Record

LEAD_MARGIN = 2.0
"""A few dozen bursts don't meet the longest pause that the host will make in a day."""
_LONGEST_LEAD_S = 1.0
_GOOD_SNR_DB = 45.0
_GOOD_HEADROOM_DB = (12.0, 30.0)
_PEER = {AIRCRAFT: GROUND, GROUND: AIRCRAFT}


def radio_result(record: Record, topic: RadioTopic) -> dict[str, Any]:
    """`proposed` holds keys of the link's radio table. docs/reference/fields.md has the rest."""
    link, tries = record.start.link, record.of(RadioTried)
    if topic == "lead":
        return _lead(tries, link["tx_lead_s"], in_real_time=record.start.clock == "wall")
    if topic == "sensitivity":
        return _sensitivity(tries)
    if topic == "cable":
        return {"fallen_db": round(min(each.fallen_db or 0.0 for each in tries), 1) + 0}
    return _signal(tries, record.start.bench["radios"][link["name"]])


def _lead(tries: list[RadioTried], bench_lead_s: float, *, in_real_time: bool) -> dict[str, Any]:
    """A stepped clock hides the host's pauses, so it earns no proposal."""
    late_s = max((each.lead_s or 0 for each in tries if each.late), default=0.0)
    in_time_s = [each.lead_s for each in tries if each.lead_s and each.lead_s > late_s]
    shortest_s = min(in_time_s, default=None)
    return {
        "shortest_safe_lead_s": shortest_s,
        "bursts_at_that_lead": in_time_s.count(shortest_s) if shortest_s else 0,
        "lead_margin": shortest_s and round(bench_lead_s / shortest_s, 2),
        "proposed": (
            {"tx_lead_s": min(LEAD_MARGIN * shortest_s, _LONGEST_LEAD_S)}
            if shortest_s and in_real_time
            else {}
        ),
    }


def _sensitivity(tries: list[RadioTried]) -> dict[str, Any]:
    """A burst's threshold is the lowest SNR at which it decoded, with noise of its own seed."""
    lowest_db: defaultdict[tuple[bool, str, int], float] = defaultdict(lambda: math.inf)
    for each in tries:
        key = each.in_loopback, each.sender, each.burst_seed
        decoded_db = each.added_snr_db if each.decoded else None
        lowest_db[key] = min(lowest_db[key], math.inf if decoded_db is None else decoded_db)

    def threshold_db(in_loopback: bool, senders: Iterable[str]) -> float:
        return mean(
            db for (way, by, _), db in lowest_db.items() if way == in_loopback and by in senders
        )

    losses_db = [threshold_db(False, [each]) - threshold_db(True, [each]) for each in _PEER]
    found = {
        "threshold_db": threshold_db(False, _PEER),
        "loopback_threshold_db": threshold_db(True, _PEER),
        "sensitivity_loss_db": max(losses_db, key=abs),
    }
    return {name: round(db, 2) if math.isfinite(db) else None for name, db in found.items()}


def _signal(tries: list[RadioTried], radios: Mapping[str, Any]) -> dict[str, Any]:
    heard = [each for each in tries if each.decoded]
    ways = [[each for each in heard if each.sender == sender] for sender in _PEER]
    settled = tries[len(tries) // 2 :]  # The first bursts only teach the radios their drift.
    errors_ppm = [each.frequency_error_ppm or 0.0 for each in settled]
    drift = linear_regression([each.start_s for each in settled], errors_ppm).slope
    result: dict[str, Any] = {
        "bursts_lost": len(tries) - len(heard),
        "headroom_db": min(radios[end]["loop_test"]["headroom_db"] for end in _PEER),
        "frequency_error_ppm": round(errors_ppm[-1], 3) + 0,
        "drift_ppm_per_minute": round(60 * drift, 3) + 0,
        **dict.fromkeys(("snr_db", "delay_s", "timing_error_s", "residual_offset_hz")),
        "proposed": _gains(radios),
    }
    if all(ways):
        # A skew of the two clocks has opposite signs in the two directions.
        late_s = mean(mean(each.timing_error_s or 0 for each in way) for way in ways)
        result |= {
            "snr_db": round(min(median(each.snr_db or 0 for each in way) for way in ways), 1),
            "delay_s": round(radios["delay_s"] + late_s, 6),
            "timing_error_s": round(max(abs(each.timing_error_s or 0) for each in heard), 6),
            "residual_offset_hz": round(max(abs(each.carrier_offset_hz or 0) for each in heard), 1),
        }
    return result


def _gains(radios: Mapping[str, Any]) -> dict[str, Any]:
    """Send strongly enough for a good SNR, then set the receiver for a good headroom."""
    tx_gains_db, rx_gains_db = {}, {}
    for end, peer in _PEER.items():
        sender, receiver = radios[end], radios[peer]
        highest_db = sender["highest_tx_gain_db"] - sender["unsafe_tx_gain_db"]
        wanted_db = max(0, math.ceil(_GOOD_SNR_DB - receiver["loop_test"]["snr_db"]))
        tx_gains_db[end] = min(sender["tx_gain_db"] + wanted_db, highest_db)
        headroom_db = receiver["loop_test"]["headroom_db"] - tx_gains_db[end] + sender["tx_gain_db"]
        least_db, most_db = _GOOD_HEADROOM_DB
        change_db = (
            0.0 if least_db <= headroom_db <= most_db else headroom_db - mean((least_db, most_db))
        )
        rx_gain_db = min(receiver["rx_gain_db"] + change_db, receiver["highest_rx_gain_db"])
        rx_gains_db[peer] = max(0, math.floor(rx_gain_db))
    if radios["single_radio"]:
        return {"tx_gain_db": max(tx_gains_db.values()), "rx_gain_db": min(rx_gains_db.values())}
    return {"tx_gain_db": tx_gains_db, "rx_gain_db": rx_gains_db}
