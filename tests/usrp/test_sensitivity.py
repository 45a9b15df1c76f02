"""The USRP path neither flatters nor harms a modem at its threshold."""

import pytest

from aeromodem.bursts import Arrival
from aeromodem.loopback import Loopback
from aeromodem.waveforms import waveform
from tests.usrp.isolation import isolated
from tests.usrp.radios import burst, carry, data_of, open_pair


@pytest.mark.long
@pytest.mark.parametrize(
    ("name", "octets", "snr_db", "count"), [("vdl2", 249, 13.8, 250), ("hfdl", 400, 3.3, 150)]
)
@isolated
def test_as_many_frames_cross_the_radios_as_cross_loopback(name, octets, snr_db, count):
    by_radio = in_loopback = 0
    with open_pair(name) as pair, Loopback(waveform(name)) as loopback:
        for seed in range(count):
            sent, channel = burst(name, octets, seed), {"snr_db": snr_db, "seed": seed}
            by_radio += data_of(carry(pair, sent, **channel)[1]["b"]) == sent.frames
            frames = loopback.carry([Arrival(sent, 0.0)], **channel)
            in_loopback += tuple(frame.data for frame in frames) == sent.frames
    print(f"{name}: {by_radio} by radio and {in_loopback} in loopback, of {count}")
    assert 0.1 * count < in_loopback < 0.95 * count
    assert abs(by_radio - in_loopback) <= 0.05 * count
