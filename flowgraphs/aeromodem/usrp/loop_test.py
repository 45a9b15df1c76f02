"""Sends a weak burst each way, to prove the cable and to measure its levels and its delay."""

import math
import random
from dataclasses import dataclass

from aeromodem.bursts import Arrival, Burst
from aeromodem.errors import RadioError
from aeromodem.usrp.timing import Pace
from aeromodem.usrp.transceiver import Transceiver
from aeromodem.usrp.transmit import Transmission
from aeromodem.waveforms import Waveform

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


@dataclass(frozen=True)
class Direction:
    """What one radio makes of the other's signal. Levels are for the working level."""

    snr_db: float
    headroom_db: float
    noise_dbfs: float
    carrier_offset_hz: float
    late_s: float
    """When the burst arrived on the receiver's clock, less when it left on the sender's."""


def loop_test(
    waveform: Waveform, first: Transceiver, second: Transceiver, pace: Pace
) -> dict[str, Direction]:
    """Gives each radio's findings, and sets its carrier threshold."""

    def wait_until(time_s: float) -> None:
        while pace.now_s < time_s:
            pace.wait(time_s, (first, second))
            first.check_alive()
            second.check_alive()
        first.catch_up()
        second.catch_up()

    wait_until(pace.now_s + _LISTEN_S)  # the first samples of a stream are unsettled
    found = {}
    for number, (sender, receiver) in enumerate([(first, second), (second, first)]):
        receiver.receive.carrier.take_mean_power()
        wait_until(pace.now_s + _LISTEN_S)
        noise_power = receiver.receive.carrier.take_mean_power()
        receiver.receive.carrier.set_threshold(noise_power * 10 ** (_CARRIER_THRESHOLD_DB / 10))
        receiver.receive.half_duplex.take_peak()

        burst = waveform.random_burst(random.Random(number), _OCTETS, None, None)
        start_s = pace.now_s + _LEAD_S
        _, end_s = sender.send(Transmission(Arrival(burst, start_s, gain_db=-BACK_OFF_DB)))
        wait_until(end_s + 2 * _LISTEN_S)
        found[receiver.name] = _judge(burst, start_s, noise_power, sender.name, receiver)
        _check_carrier_sense(receiver, start_s, end_s, noise_power)
    return found


def _check_carrier_sense(radio: Transceiver, from_s: float, to_s: float, floor: float) -> None:
    """The receiver removes a spike at DC. Carrier sense can't, and takes it for its floor."""
    excerpt = radio.excerpt(from_s, to_s)
    least_db = _CARRIER_THRESHOLD_DB + _CARRIER_MARGIN_DB - BACK_OFF_DB
    if excerpt and excerpt[1].var() < floor * 10 ** (least_db / 10):
        raise RadioError(
            f"the {radio.name} radio could not sense a carrier over the spike at its LO: move the "
            "LO off the channel, or raise tx_gain_db"
        )


def _judge(
    burst: Burst, start_s: float, noise_power: float, sender: str, receiver: Transceiver
) -> Direction:
    frame = next((each for each in receiver.poll().frames if each.data in burst.frames), None)
    if frame is None:
        raise RadioError(
            f"the {receiver.name} radio did not hear the {sender} radio's test burst: check the "
            "cable and the ports, then raise tx_gain_db or rx_gain_db"
        )
    found = Direction(
        snr_db=frame.snr_db + BACK_OFF_DB,
        headroom_db=-20 * math.log10(receiver.receive.half_duplex.take_peak()) - BACK_OFF_DB,
        noise_dbfs=10 * math.log10(noise_power) if noise_power else -math.inf,
        carrier_offset_hz=frame.carrier_offset_hz,
        late_s=frame.time_s - start_s,
    )
    if found.headroom_db < LEAST_HEADROOM_DB:
        raise RadioError(
            f"the {sender} radio would overload the {receiver.name} radio: check that the "
            "attenuators are fitted, then lower tx_gain_db or rx_gain_db by "
            f"{math.ceil(LEAST_HEADROOM_DB - found.headroom_db)} dB"
        )
    if found.snr_db < LEAST_SNR_DB:
        raise RadioError(
            f"the {receiver.name} radio hears the {sender} radio at {found.snr_db:.0f} dB, so the "
            "cable's own noise would colour the results: raise tx_gain_db by "
            f"{math.ceil(LEAST_SNR_DB - found.snr_db)} dB or more"
        )
    return found
