"""Sends a weak burst each way, to prove the cable and to measure its levels and its delay."""

import math
import random
from dataclasses import dataclass
from typing import NamedTuple

from aeromodem.bursts import Arrival, Frame
from aeromodem.errors import LoopTestError
from aeromodem.usrp.comparison import Comparison, compare_burst
from aeromodem.usrp.frequency import FrequencyError
from aeromodem.usrp.transceiver import Transceiver
from aeromodem.usrp.transmit import Transmission

BACK_OFF_DB = 20.0
"""Below the working level, so that a forgotten attenuator is found before it does harm."""
LEAST_SNR_DB = 35.0
"""At the working level. The cable's noise then costs 0.1 dB or less up to a set SNR of 18 dB."""
LEAST_HEADROOM_DB = 6.0
"""For the peaks of noise and fading."""
_CARRIER_THRESHOLD_DB = 10.0  # above the noise floor
_CARRIER_MARGIN_DB = 6.0  # of the working level, above that threshold
_LISTEN_S = 0.1
_LEAD_S = 0.5
_OCTETS = 32
_TIMING_S = 0.05


@dataclass(frozen=True)
class Direction:
    """What one radio makes of the other's signal. Levels are for the working level."""

    snr_db: float
    headroom_db: float
    noise_dbfs: float
    carrier_offset_hz: float
    """Before it is corrected."""
    gain_db: float
    late_s: float
    """When the burst arrived on the receiver's clock, less when it left on the sender's."""

    @property
    def levels(self) -> dict[str, float]:
        names = ("snr_db", "headroom_db", "noise_dbfs", "carrier_offset_hz")
        return {name: round(getattr(self, name), 1) + 0 for name in names}


class Sounding(NamedTuple):
    start_s: float
    end_s: float
    frame: Frame | None
    found: Comparison | None


def loop_test(
    first: Transceiver, second: Transceiver, error: FrequencyError
) -> dict[str, Direction]:
    """Gives each station's findings, and sets its carrier threshold."""
    _wait(_LISTEN_S, first, second)  # the first samples of a stream are unsettled
    found = {}
    for sender, receiver in ((first, second), (second, first)):
        receiver.receive.carrier.take_mean_power()
        _wait(_LISTEN_S, first, second)
        floor = receiver.receive.carrier.take_mean_power()
        receiver.receive.carrier.set_threshold(floor * 10 ** (_CARRIER_THRESHOLD_DB / 10))
        receiver.receive.half_duplex.take_peak()

        heard = sound(sender, receiver, error)
        range_hz = receiver.radio.waveform.largest_offset_hz
        if heard.found and not (heard.frame and abs(heard.found.left_hz) <= range_hz):
            heard = sound(sender, receiver, error)  # now on the receiver's frequency
        try:
            found[receiver.name] = _judge(heard, floor, sender, receiver)
            _check_carrier_sense(receiver, heard, floor)
        except LoopTestError as failure:
            excerpt = receiver.excerpt(heard.start_s - _LISTEN_S, heard.end_s + _LISTEN_S)
            failure.samples = excerpt[1] if excerpt else None
            raise
    return found


def sound(sender: Transceiver, receiver: Transceiver, error: FrequencyError) -> Sounding:
    """Sends one weak burst, and measures the frequency error with it."""
    waveform, start_s = sender.radio.waveform, sender.radio.pace.now_s + _LEAD_S
    burst = waveform.random_burst(random.Random(sender.name), _OCTETS, None, None)
    sent = error.corrected(sender.name, Transmission(Arrival(burst, start_s, gain_db=-BACK_OFF_DB)))
    _, end_s = sender.send(sent)
    _wait(end_s + 2 * _LISTEN_S - sender.radio.pace.now_s, sender, receiver)
    frame = next((each for each in receiver.poll().frames if each.data in burst.frames), None)
    late_s = frame.time_s - start_s if frame else 0.0
    if found := compare_burst(waveform, sent, receiver, _TIMING_S, late_s):
        error.take(sender.name, found)
    return Sounding(start_s, end_s, frame, found)


def _wait(for_s: float, *stations: Transceiver) -> None:
    pace = stations[0].radio.pace
    until_s = pace.now_s + for_s
    while pace.now_s < until_s:
        pace.wait(until_s, stations, coarse=True)
        for station in stations:
            station.check_alive()
    for station in stations:
        station.catch_up()


def _check_carrier_sense(station: Transceiver, heard: Sounding, floor: float) -> None:
    """The receiver removes a spike at DC. Carrier sense can't, and takes it for its floor."""
    excerpt = station.excerpt(heard.start_s, heard.end_s)
    least_db = _CARRIER_THRESHOLD_DB + _CARRIER_MARGIN_DB - BACK_OFF_DB
    if excerpt and excerpt[1].var() < floor * 10 ** (least_db / 10):
        raise LoopTestError(_drowned(station))


def _drowned(station: Transceiver) -> str:
    return (
        f"the {station.name} radio could not sense a carrier over the spike at its LO: move the "
        "LO off the channel, or raise tx_gain_db"
    )


def _judge(heard: Sounding, floor: float, sender: Transceiver, receiver: Transceiver) -> Direction:
    if heard.frame is None:
        more = "raise tx_gain_db or rx_gain_db" if sender.radio.device.spare_gain_db else None
        raise LoopTestError(
            f"the {receiver.name} radio did not hear the {sender.name} radio's test burst: check "
            f"the cable and the ports, then {more or 'the attenuators: it has no gain to raise'}"
        )
    if heard.found is None:
        raise LoopTestError(_drowned(receiver))
    found = Direction(
        snr_db=heard.frame.snr_db + BACK_OFF_DB,
        headroom_db=-20 * math.log10(receiver.receive.half_duplex.take_peak()) - BACK_OFF_DB,
        noise_dbfs=10 * math.log10(floor) if floor else -math.inf,
        carrier_offset_hz=heard.found.offset_hz,
        gain_db=heard.found.gain_db,
        late_s=heard.frame.time_s - heard.start_s,
    )
    if (excess_db := math.ceil(LEAST_HEADROOM_DB - found.headroom_db)) > 0:
        gains_db = (
            sender.radio.device.settings.tx_gain_db + receiver.radio.device.settings.rx_gain_db
        )
        less = "lower tx_gain_db or rx_gain_db" if gains_db >= excess_db else "attenuate more"
        raise LoopTestError(
            f"the {sender.name} radio would overload the {receiver.name} radio: check that the "
            f"attenuators are fitted, then {less} by {excess_db} dB"
        )
    if (lack_db := math.ceil(LEAST_SNR_DB - found.snr_db)) > 0:
        more = "raise tx_gain_db by" if sender.radio.device.spare_gain_db >= lack_db else None
        raise LoopTestError(
            f"the {receiver.name} radio hears the {sender.name} radio at {found.snr_db:.0f} dB, so "
            f"the cable's own noise would colour the results: "
            f"{more or 'it has no gain to spare, so cut the loss in its path by'} "
            f"{lack_db} dB or more"
        )
    return found
