"""Any frames that a transmitter takes come out of the receiver as they went in."""

import pytest
from hypothesis import given, settings, strategies as st

from aeromodem.bursts import Arrival, Burst
from aeromodem.loopback import Loopback
from aeromodem.waveforms import waveform
from aerorig.links.hfdl.checksum import seal
from aerorig.links.hfdl.lpdu import Lpdu
from aerorig.links.hfdl.modes import RATES, largest_pdu
from aerorig.links.hfdl.mpdu import Downlink

FLAGS_AND_RUNS = st.lists(st.sampled_from([0x00, 0x7E, 0xFF, 0x3F]), min_size=9, max_size=600)
BODIES = st.binary(min_size=9, max_size=600) | FLAGS_AND_RUNS.map(bytes)


@pytest.fixture(scope="module")
def heard():
    with Loopback(waveform("vdl2")) as vdl2, Loopback(waveform("hfdl")) as hfdl:
        yield lambda burst: tuple(
            frame.data
            for frame in (hfdl if burst.slots else vdl2).carry([Arrival(burst, 0.0)], seed=0)
            if frame.intact
        )


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(BODIES.map(seal), min_size=1, max_size=4).map(tuple))
def test_vdl2(heard, frames):
    assert heard(Burst(frames)) == frames


@settings(derandomize=True, deadline=None, max_examples=24)
@given(st.sampled_from(RATES), st.integers(1, 2), BODIES)
def test_hfdl(heard, rate, slots, body):
    room = min(253, largest_pdu(rate, slots) - 12)
    pdu = Downlink(7, 1, 0, 1, (Lpdu(0x0D, body[:room]),)).encode()

    assert heard(Burst((pdu,), rate, slots)) == (pdu,)
