import pytest

from aeromodem.curve import Conditions, measure_curve
from tests.modem.vdl2_signals import VDL2


def measure(snr_db, octets, bursts):
    conditions = Conditions(1, bursts, octets, carrier_offset_hz=1000, clock_offset_ppm=100)
    [point] = measure_curve(VDL2, [snr_db], conditions)
    assert point.wrong == 0
    return point


@pytest.mark.parametrize(
    ("snr_db", "octets", "bursts", "worst_error_rate"),
    [(16.5, 249, 500, 0.02), (15, 249, 300, 0.1), (15.5, 1039, 100, 0.1), (15, 11, 300, 0.03)],
)
def test_error_rate_is_below_its_limit_with_confidence(snr_db, octets, bursts, worst_error_rate):
    assert measure(snr_db, octets, bursts).error_rate_high < worst_error_rate


@pytest.mark.parametrize("bursts", [1500, pytest.param(20_000, marks=pytest.mark.long)])
def test_90_percent_of_249_octet_frames_decode_at_14_db(bursts):
    assert measure(14, 249, bursts).error_rate_high < 0.1


def test_does_not_beat_theory():
    # Ideal 8PSK gets 6.5 % of its symbols wrong at 10.7 dB: 45 in a block with 48 parity bits.
    assert measure(10.7, 249, 200).decoded == 0
