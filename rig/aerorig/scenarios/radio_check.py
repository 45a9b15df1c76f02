"""Measures a link's radios with single bursts, and no link layer."""

import itertools
import random
from collections.abc import Callable
from functools import partial
from typing import Any

from aeromodem.bursts import Arrival, Burst
from aeromodem.errors import LateError
from aerorig.air.usrp import as_bench_fault
from aerorig.analysis.radio_check import radio_result
from aerorig.bench.bench import Bench
from aerorig.bench.link_settings import RadioLink
from aerorig.bench.radio_settings import ENDS, End, RadioTable
from aerorig.core.errors import BenchError, LackingError
from aerorig.core.seeds import derive_seed
from aerorig.events import RadiosMeasured, RadioTopic, RadioTried
from aerorig.events.log import EventLog
from aerorig.network.run import Run

_LEADS_S = (1, 0.5, 0.3, 0.2, 0.15, 0.1, 0.07, 0.05, 0.03, 0.02, 0.015, 0.01, 0.007, 0.005, 0.003)
_EASY_LEAD_S = 0.3
_DECODING_S = 0.15
_OCTETS = {"vhf": 249, "hf": 400}
_BURSTS: dict[RadioTopic, dict[str, int]] = {
    "signal": {"vhf": 16, "hf": 4},
    "lead": {"vhf": 50, "hf": 4},
    "sensitivity": {"vhf": 8, "hf": 4},
    "cable": {"vhf": 2, "hf": 2},
}
"""An HF burst takes 2.4 s, so there are few."""
_SNR_STEP_DB = 0.125
_LOOPBACK_SNRS_DB = (-8.0, 24.0)
_AROUND_LOOPBACK_DB = (-1.0, 3.0)
_CABLE_STEP_DB = 10.0


def attenuated(link: RadioLink, table: RadioTable) -> RadioLink:
    """Give the link that shows the cable: a leak doesn't fall with an attenuator in the cable."""
    if not table.attenuator_command:
        raise LackingError(
            "the radio's own leak can't be told from the cable without an attenuator_command. "
            "Check by hand: take the cable off, terminate both ports and run `aerorig doctor`. "
            "If the test burst is not heard, waive this test and give that as the reason"
        )
    return link.model_copy(update={"attenuator_db": _CABLE_STEP_DB})


class RadioCheck:
    """One run, which measures one topic."""

    def __init__(self, bench: Bench, log: EventLog, link: RadioLink, seed: int) -> None:
        if bench.mode(link) == "loopback":
            raise BenchError(
                f"there is nothing to measure: {bench.radios.findings[link.name].reason}"
            )
        self._radios, self._link = bench.radios, link
        self.run = Run(bench, log, seed, bench.fit(link))
        self.record = self.run.record
        self._pair = self._radios.ready_pair(link)
        self._senders = itertools.cycle(ENDS)
        self._seeds = (derive_seed(seed, "burst", number) for number in itertools.count())

    def measure(self, topic: RadioTopic) -> dict[str, Any]:
        count = _BURSTS[topic][self._link.name]
        with as_bench_fault():
            if topic == "lead":
                self._find_lead(count)
            for _ in range(0 if topic == "lead" else count):
                send = self._find_thresholds if topic == "sensitivity" else self._try
                send(next(self._senders), next(self._seeds))
        result = radio_result(self.record, topic)
        self.record.add(RadiosMeasured(topic=topic, result=result))
        return result

    def _find_lead(self, count: int) -> None:
        """Shorten it until a burst is late, then lengthen it until so many in a row are not."""
        step = _LEADS_S.index(0.05)
        while step < len(_LEADS_S) and self._in_time(_LEADS_S[step]):
            step += 1
        for lead_s in reversed(_LEADS_S[:step]):
            if all(self._in_time(lead_s) for _ in range(count)):
                return

    def _in_time(self, lead_s: float) -> bool:
        sender, seed = next(self._senders), next(self._seeds)
        try:
            self._try(sender, seed, lead_s=lead_s)
        except LateError:
            self.record.add(RadioTried(sender=sender, burst_seed=seed, lead_s=lead_s, late=True))
            self._radios.close_pair()  # A device's count of its bursts is now in doubt.
            self._pair = self._radios.ready_pair(self._link)
            return False
        return True

    def _find_thresholds(self, sender: End, seed: int) -> None:
        """The same burst and the same noise, on both paths."""
        from aeromodem.loopback import Loopback

        burst = self._burst(seed)
        with Loopback(self._pair.waveform) as loopback:

            def in_loopback(snr_db: float) -> bool:
                frames = loopback.carry([Arrival(burst, 0.0)], seed=seed, snr_db=snr_db)
                tried = RadioTried(sender=sender, burst_seed=seed, added_snr_db=snr_db)
                tried.in_loopback = True
                tried.decoded = tuple(each.data for each in frames) == burst.frames
                self.record.add(tried)
                return tried.decoded

            loopback_db = _lowest(in_loopback, *_LOOPBACK_SNRS_DB)
        below_db, above_db = (loopback_db + each for each in _AROUND_LOOPBACK_DB)
        _lowest(partial(self._try, sender, seed), below_db, above_db)

    def _try(
        self, sender: End, seed: int, snr_db: float | None = None, lead_s: float | None = None
    ) -> bool:
        from aeromodem.usrp.transmit import Transmission

        pair, burst = self._pair, self._burst(seed)
        lasts_s = pair.waveform.duration_s(burst)
        start_s = pair.now_s + (lead_s or max(_EASY_LEAD_S, self._link.tx_lead_s))
        pair.send(sender, Transmission(Arrival(burst, start_s), seed, snr_db))
        pair.pass_time(start_s + lasts_s + _DECODING_S)
        pair.watch()
        frames = [frame for end in ENDS for frame in pair.poll(end).frames if end != sender]
        tried = RadioTried(sender=sender, burst_seed=seed, added_snr_db=snr_db, lead_s=lead_s)
        tried.start_s, tried.frequency_error_ppm = start_s, pair.frequency_error_ppm()
        if self._link.attenuator_db:
            tried.fallen_db = pair.fallen_db(next(end for end in ENDS if end != sender))
        if tuple(each.data for each in frames) == burst.frames:
            tried.decoded, tried.snr_db = True, frames[0].snr_db
            tried.timing_error_s = frames[0].time_s - start_s
            tried.carrier_offset_hz = frames[0].carrier_offset_hz
        self.record.add(tried)
        return tried.decoded

    def _burst(self, seed: int) -> Burst:
        octets = _OCTETS[self._link.name]
        return self._pair.waveform.random_burst(random.Random(seed), octets, None, None)


def _lowest(decodes: Callable[[float], bool], below_db: float, above_db: float) -> float:
    while above_db - below_db > _SNR_STEP_DB:
        middle_db = (below_db + above_db) / 2
        below_db, above_db = (below_db, middle_db) if decodes(middle_db) else (middle_db, above_db)
    return above_db
