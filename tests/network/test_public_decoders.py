"""Decoders of real aircraft traffic read the bursts of a whole handshake."""

import pytest

from aeromodem.bursts import Burst
from aerorig.events import BurstSent
from tests.modem.dumphfdl import dumphfdl, needs_dumphfdl
from tests.modem.judges import dumpvdl2, needs_dumpvdl2


def bursts_of(session):
    assert session.measure().ok
    return [Burst(b.frames, b.bit_rate, b.slots) for b in session.record.of(BurstSent)]


@needs_dumpvdl2
@pytest.mark.parametrize(
    "settings",
    # dumpvdl2 ignores bursts of over about 2,000 octets, which two of ideal's frames exceed.
    [{}, {"connectionless": True}, {"equipment": "ideal", "frames_per_burst": 1}],
)
def test_dumpvdl2_reads_every_burst_and_needs_no_correction(prepare, settings):
    bursts = bursts_of(prepare("vhf", settings, cert="ML-DSA-65", mutual=True, seed=7))
    verdicts = dumpvdl2(bursts)

    assert [each.data for each in verdicts] == [frame for burst in bursts for frame in burst.frames]
    assert {(each.header_corrections, each.rs_corrections) for each in verdicts} == {(0, 0)}


@needs_dumphfdl
def test_dumphfdl_reads_squitters_logon_and_data(prepare):
    bursts = bursts_of(prepare("hf", {"rate": "adaptive"}, seed=7))

    assert len({burst.bit_rate for burst in bursts}) > 1
    assert None not in dumphfdl(bursts)
