from dataclasses import replace

import numpy as np
import pytest

from aeromodem.bursts import Arrival, Burst
from aeromodem.channel import propagate
from aeromodem.vdl2 import fcs
from tests.modem.vdl2_signals import (
    EXAMPLE,
    HEADER_BITS,
    PREAMBLE_SYMBOLS,
    RATE_HZ,
    VDL2,
    VECTORS,
    data_of,
    flip_bits,
    frames_of,
    noise,
    random_burst,
    receive,
    shape,
    signal_of,
    spoil_octets,
    steps_of,
    symbols_of,
)

EXAMPLE_STEPS = VECTORS[0]["phase_steps"]


@pytest.mark.parametrize("vector", VECTORS, ids=lambda vector: vector["name"])
def test_decodes_the_vector_with_no_correction(vector):
    frames = receive(signal_of(vector["phase_steps"]))
    assert data_of(frames) == frames_of(vector)
    assert {frame.corrections for frame in frames} == {0}
    assert frames[0].time_s == pytest.approx(30 / RATE_HZ, abs=3e-6)


def test_decodes_every_length_around_the_block_boundaries():
    for octets in [*range(11, 72), *range(238, 256), *range(484, 502)]:
        burst = random_burst(octets, seed=octets)
        assert data_of(receive(VDL2.samples(burst))) == burst.frames


@pytest.mark.parametrize("octet", [0x00, 0xFF, 0x7E])
def test_decodes_frames_of_one_repeated_octet(octet):
    covered = bytes([octet] * 600)
    burst = Burst((covered + fcs(covered),) * 2)
    assert data_of(receive(VDL2.samples(burst))) == burst.frames


def test_needs_no_ramp():
    assert data_of(receive(signal_of(EXAMPLE_STEPS[5:])[30:])) == (EXAMPLE,)


def test_how_the_stream_is_cut_changes_nothing():
    arrivals = [Arrival(random_burst(300, 20, seed=n), start_s=0.13 * n) for n in range(8)]
    _, air = propagate(VDL2, arrivals, seed=1, snr_db=15)
    whole = receive(air)
    assert len(whole) >= 12
    cuts = np.sort(np.random.default_rng(2).integers(0, len(air), 500))
    assert receive(*np.split(air, cuts)) == whole
    assert receive(*np.split(air, range(7, len(air), 7))) == whole


def test_decodes_bursts_with_no_gap_between_them():
    bursts = [random_burst(11 + 40 * n, seed=n) for n in range(10)]
    starts_s = np.cumsum([0, *map(VDL2.duration_s, bursts[:-1])])
    arrivals = [
        Arrival(burst, start_s, gain_db=-10 * (n % 2), carrier_offset_hz=900 * (-1) ** n)
        for n, (burst, start_s) in enumerate(zip(bursts, starts_s, strict=True))
    ]
    origin_s, air = propagate(VDL2, arrivals, seed=1)
    frames = receive(air)
    assert data_of(frames) == tuple(burst.frames[0] for burst in bursts)
    assert [origin_s + frame.time_s for frame in frames] == pytest.approx(starts_s, abs=1e-5)


def test_decodes_at_any_level_after_digital_silence():
    levels = [1e-12, 1e12, 1e-4, 32768, 1]
    pieces = [x for level in levels for x in (np.zeros(30_000), level * signal_of(EXAMPLE_STEPS))]
    assert data_of(receive(*pieces)) == (EXAMPLE,) * len(levels)


def test_gives_a_frame_within_ten_milliseconds_of_its_end():
    for lead in range(0, 256, 16):
        pieces = np.zeros(lead), signal_of(EXAMPLE_STEPS)[:-34], np.zeros(RATE_HZ // 100)
        assert data_of(receive(*pieces, finish=False)) == (EXAMPLE,)


@pytest.mark.parametrize("offset_hz", [-1000, 1000])
@pytest.mark.parametrize("clock_ppm", [-100, 100])
def test_tracks_carrier_and_clock_through_the_longest_burst(offset_hz, clock_ppm):
    burst = random_burst(*[1039] * 15, 490)
    assert VDL2.duration_s(burst) > 4.2
    arrival = Arrival(burst, 0, carrier_offset_hz=offset_hz, clock_offset_ppm=clock_ppm)
    frames = receive(propagate(VDL2, [arrival], seed=3, snr_db=17)[1])
    assert data_of(frames) == burst.frames
    assert frames[0].carrier_offset_hz == pytest.approx(offset_hz, abs=1)
    assert frames[0].snr_db == pytest.approx(17, abs=0.4)


def test_follows_the_fastest_carrier_drift_that_the_standard_allows():
    burst = random_burst(*[1039] * 4)
    _, air = propagate(VDL2, [Arrival(burst, 0)], seed=4, snr_db=18)
    time_s = np.arange(len(air)) / RATE_HZ
    assert data_of(receive(air * np.exp(1j * np.pi * 500 * time_s**2))) == burst.frames


def test_a_header_that_claims_four_seconds_hides_and_delays_nothing():
    broken_off = VDL2.samples(random_burst(16_000))[:400]
    pieces = broken_off, signal_of(EXAMPLE_STEPS), np.zeros(500)
    assert data_of(receive(*pieces, finish=False)) == (EXAMPLE,)


@pytest.mark.parametrize("bit", range(HEADER_BITS))
def test_mends_any_one_header_bit(bit):
    assert data_of(receive(signal_of(flip_bits(EXAMPLE_STEPS, [bit])))) == (EXAMPLE,)


@pytest.mark.parametrize("symbol", range(9))
def test_mends_a_header_symbol_that_noise_pushed_past_its_neighbour(symbol):
    symbols = symbols_of(EXAMPLE_STEPS)
    symbols[PREAMBLE_SYMBOLS + symbol] *= np.exp(1j * np.radians(32))
    assert data_of(receive(shape(symbols))) == (EXAMPLE,)


@pytest.mark.parametrize(("octets", "correctable"), [(20, 1), (50, 2), (200, 3)])
def test_mends_as_many_octets_as_the_code_allows_and_no_more(octets, correctable):
    burst = random_burst(octets)
    spoilt = [2, 7, 11, 16]
    [frame] = receive(signal_of(spoil_octets(steps_of(burst), spoilt[:correctable])))
    assert (frame.data, frame.corrections) == (burst.frames[0], correctable)
    assert receive(signal_of(spoil_octets(steps_of(burst), spoilt[: correctable + 1]))) == []


def test_solves_doubtful_symbols_far_beyond_the_codes_three_octets():
    burst = random_burst(230)
    symbols = symbols_of(steps_of(burst))
    symbols[[100, 160, 220, 221, 300, 380, 440, 441, 520]] *= np.exp(1j * np.radians(26))
    [frame] = receive(shape(symbols))
    assert frame.data == burst.frames[0]
    assert frame.corrections >= 7


@pytest.mark.parametrize("hz_per_s", [0, 500])
def test_the_second_look_mends_most_frames_in_noise_made_elsewhere(hz_per_s):
    """An ideal receiver with hard decisions and Reed-Solomon loses two in three at 14.2 dB."""
    decoded = 0
    for seed in range(200):
        burst = random_burst(240, seed=seed)
        signal = shape(VDL2.symbols(burst)) / np.sqrt(0.85)
        signal *= np.exp(1j * np.pi * hz_per_s * (np.arange(len(signal)) / RATE_HZ) ** 2)
        heard = receive(signal + noise(len(signal), 2 * 10 ** (-14.2 / 20), seed))
        decoded += data_of(heard) == burst.frames
    assert 180 < decoded < 200


def test_a_block_beyond_repair_costs_only_its_own_frames():
    burst = random_burst(200, 200, 200, 120)  # the middle two reach into the second of 3 blocks
    second_block = [3 * column + 1 for column in range(20, 200, 9)]
    frames = receive(signal_of(spoil_octets(steps_of(burst), second_block)))
    assert data_of(frames) == (burst.frames[0], burst.frames[3])


def test_a_frame_with_a_wrong_fcs_is_dropped_and_its_neighbours_are_not():
    burst = Burst((EXAMPLE, EXAMPLE[:-1] + b"\0", EXAMPLE))
    assert data_of(receive(VDL2.samples(burst))) == (EXAMPLE, EXAMPLE)


@pytest.mark.parametrize("bad", [np.nan, np.inf, complex(0, -np.inf), 3e38, 1e14])
def test_survives_bad_samples(bad):
    burst = random_burst(200)
    spoilt = VDL2.samples(burst)
    spoilt[700:1500] = bad
    frames = receive(np.full(3000, bad), spoilt, np.zeros(100), signal_of(EXAMPLE_STEPS))
    assert data_of(frames) == (EXAMPLE,)


@pytest.mark.parametrize("level", [1e-14, 1e-20, 1e-23])
def test_survives_a_leap_in_level_inside_a_burst(level):
    leaping = level * VDL2.samples(random_burst(200))
    leaping[700:] = noise(len(leaping) - 700, 1e14)
    assert data_of(receive(leaping, signal_of(EXAMPLE_STEPS))) == (EXAMPLE,)


def test_one_lost_sample_does_not_cost_a_frame():
    burst = random_burst(200)
    samples = VDL2.samples(burst)
    samples[1000] = np.nan
    assert data_of(receive(samples)) == burst.frames


def test_random_bits_as_samples_give_nothing():
    assert receive(np.frombuffer(np.random.default_rng(5).bytes(8 * 200_000), np.complex64)) == []


def test_a_stronger_burst_is_heard_in_the_middle_of_a_weaker():
    weak = Arrival(random_burst(500), 0)
    strong = replace(weak, burst=Burst((EXAMPLE,)), start_s=0.05, gain_db=25)
    assert data_of(receive(propagate(VDL2, [weak, strong], seed=6)[1])) == (EXAMPLE,)
