import random

import numpy as np
import pytest

from aeromodem.bursts import Burst
from aeromodem.errors import InputError
from tests.modem.hfdl_signals import (
    HFDL,
    LARGEST_PDU,
    MODES,
    RATE_HZ,
    SYMBOL_RATE_HZ,
    VECTORS,
    full_burst,
    shape,
    vector_burst,
)


def test_there_is_a_vector_for_every_mode():
    assert [(vector["bit_rate"], vector["slots"]) for vector in VECTORS] == MODES


@pytest.mark.parametrize("vector", VECTORS, ids=lambda vector: f"mode{vector['mode']}")
def test_every_symbol_matches_the_vector(vector):
    burst = vector_burst(vector)
    expected = np.exp(1j * np.pi / 4 * np.array([int(digit) for digit in vector["symbols"]]))
    np.testing.assert_allclose(HFDL.symbols(burst), expected, atol=1e-6)
    assert HFDL.duration_s(burst) == vector["symbol_count"] / SYMBOL_RATE_HZ
    HFDL.check_checksums(burst)


def test_the_samples_are_root_raised_cosine_pulses_at_mid_period():
    burst = full_burst(1, 1800)
    samples = HFDL.samples(burst)
    first_peak = round((HFDL.modem.pulse_tail_s + 0.5 / SYMBOL_RATE_HZ) * RATE_HZ)
    expected = shape(HFDL.symbols(burst), margin=200)[200 - first_peak :][: len(samples)]
    assert 10 * np.log10(np.mean(np.abs(samples - expected) ** 2)) < -45


@pytest.mark.parametrize(("beyond_hz", "limit_db"), [(1500, -30), (4500, -38), (7500, -43)])
def test_emissions_keep_under_the_mask(beyond_hz, limit_db):
    """All the power beyond each edge is held to the limit, and against mean power, not peak."""
    samples = HFDL.samples(full_burst(2, 1800), 48_000)
    power = np.abs(np.fft.fft(samples)) ** 2
    from_assigned_hz = np.fft.fftfreq(len(samples), 1 / 48_000) + HFDL.centre_hz - 1400
    outside = power[np.abs(from_assigned_hz) >= beyond_hz].sum() / power.sum()
    assert 10 * np.log10(outside) < limit_db


@pytest.mark.parametrize(("bit_rate", "slots"), MODES)
def test_one_octet_too_many_is_refused_with_the_limit(bit_rate, slots):
    largest = LARGEST_PDU[bit_rate, slots]
    assert len(HFDL.symbols(Burst((bytes(largest),), bit_rate, slots))) > 0
    with pytest.raises(InputError, match=f"{largest + 1} octets is too long .* most is {largest}"):
        HFDL.symbols(Burst((bytes(largest + 1),), bit_rate, slots))


@pytest.mark.parametrize(("octets", "symbols"), [(404, 4219), (405, 8539)])
def test_without_a_mode_a_burst_is_as_short_as_the_top_rate_allows(octets, symbols):
    assert len(HFDL.symbols(Burst((bytes(octets),)))) == symbols


@pytest.mark.parametrize(
    ("burst", "message"),
    [
        (Burst((bytes(9),), 2400, 1), "choose 300, 600, 1200 or 1800"),
        (Burst((bytes(9),), 300, 3), "1 or 2 slots"),
        (Burst((), 300, 1), "one PDU, not 0"),
        (Burst((bytes(9), bytes(9)), 300, 1), "one PDU, not 2"),
    ],
)
def test_an_impossible_burst_is_refused(burst, message):
    with pytest.raises(InputError, match=message):
        HFDL.symbols(burst)


@pytest.mark.parametrize(
    ("pdu", "message"),
    [
        ("", "end inside its header"),
        ("07072a00", "end inside its header"),
        ("1086", "squitter, which has 66"),
        ("07072b000100099dbc0dffff48454c4c4f235f", "header has a bad FCS"),
        ("07072a000100099dbc0dffff48454c4c4f2360", "LPDU 1 has a bad FCS.* not 235f"),
        ("07072a000100099dbc0dffff48454c4c4f", "17 octets, but its header gives 19"),
        ("07072a000100099dbc0dffff48454c4c4f235f00", "20 octets, but its header gives 19"),
    ],
)
def test_a_pdu_that_no_receiver_would_take_is_refused(pdu, message):
    with pytest.raises(InputError, match=message):
        HFDL.check_checksums(Burst((bytes.fromhex(pdu),)))


def test_random_mpdus_are_sound_at_every_size():
    draw = random.Random(3)
    for octets in range(14, 945):
        burst = HFDL.random_burst(draw, octets, None, None)
        assert len(burst.frames[0]) == octets
        assert (burst.bit_rate, burst.slots) == (1800, 1 if octets <= 404 else 2)
        HFDL.check_checksums(burst)
