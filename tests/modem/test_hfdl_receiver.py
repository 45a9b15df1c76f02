import itertools
import random

import numpy as np
import pytest

from aeromodem.bursts import Arrival, Burst
from aeromodem.channel import propagate
from aeromodem.fading import PRESETS
from aeromodem.fcs import fcs
from aeromodem.loopback import Loopback
from tests.modem.hfdl_signals import (
    HFDL,
    MODES,
    RATE_HZ,
    SYMBOL_RATE_HZ,
    VECTORS,
    full_burst,
    intact,
    noise,
    receive,
    shape,
    vector_burst,
)

SYMBOL_S = 1 / SYMBOL_RATE_HZ
ONE_SLOT_S = 4219 * SYMBOL_S


@pytest.fixture(scope="module")
def loopback():
    with Loopback(HFDL) as running:
        yield running


def every_mode_back_to_back(gains_db=(0,)):
    arrivals, start_s = [], 0.0
    for mode, gain_db in zip(MODES, itertools.cycle(gains_db)):
        arrivals.append(Arrival(full_burst(4, *mode), start_s, gain_db))
        start_s += HFDL.duration_s(arrivals[-1].burst)
    return arrivals


def pdus(arrivals):
    return [arrival.burst.frames[0] for arrival in arrivals]


@pytest.mark.parametrize("vector", VECTORS, ids=lambda vector: f"mode{vector['mode']}")
def test_the_vectors_decode_without_our_transmitter(vector):
    symbols = np.exp(1j * np.pi / 4 * np.array([int(digit) for digit in vector["symbols"]]))
    (frame,) = receive(shape(symbols, margin=200))
    assert (frame.data,) == vector_burst(vector).frames
    assert (frame.bit_rate, frame.slots) == (vector["bit_rate"], vector["slots"])
    assert (frame.intact, frame.corrections) == (True, 0)
    assert frame.time_s == pytest.approx(200 / RATE_HZ - SYMBOL_S / 2, abs=SYMBOL_S / 50)


@pytest.mark.parametrize(("bit_rate", "slots"), MODES)
@pytest.mark.parametrize(("offset_hz", "ppm"), [(75, 100), (-75, -100), (-31, 20)])
def test_it_measures_a_burst_at_the_largest_offsets(loopback, bit_rate, slots, offset_hz, ppm):
    burst = full_burst(5, bit_rate, slots)
    arrival = Arrival(burst, 86_000.1234, carrier_offset_hz=offset_hz, clock_offset_ppm=ppm)
    (frame,) = loopback.carry([arrival], seed=offset_hz, snr_db=8)
    assert ((frame.data,), frame.bit_rate, frame.slots) == (burst.frames, bit_rate, slots)
    assert frame.time_s == pytest.approx(arrival.start_s, abs=SYMBOL_S / 10)
    assert frame.carrier_offset_hz == pytest.approx(offset_hz, abs=0.2)
    assert frame.snr_db == pytest.approx(8, abs=0.5)


@pytest.mark.parametrize("snr_db", [-4, 5, 15, 25])
def test_its_snr_agrees_with_noise_made_elsewhere(snr_db):
    signal = shape(HFDL.symbols(full_burst(6, 300)))
    (frame,) = receive(signal + noise(np.random.default_rng(6), len(signal), snr_db))
    assert frame.snr_db == pytest.approx(snr_db, abs=0.6)


def test_its_snr_follows_each_burst_as_it_fades():
    fading = PRESETS["ccir-poor"]
    for seed in range(10):
        arrivals = [Arrival(full_burst(seed, 600), 0, fading_seed=seed)]
        start_s, clean = propagate(HFDL, arrivals, seed=seed, fading=fading)
        after_prekey = clean[round((0.25 - start_s) * RATE_HZ) :][: round(2.09 * RATE_HZ)]
        (frame,) = receive(clean + noise(np.random.default_rng(seed), len(clean), 12))
        faded_db = 10 * np.log10(np.mean(np.abs(after_prekey) ** 2))
        assert frame.snr_db == pytest.approx(12 + faded_db, abs=0.7)


def test_it_counts_the_channel_bits_that_it_corrected():
    symbols = HFDL.symbols(full_burst(7, 600))
    symbols[[979 + 45 * block + 7 for block in range(0, 60, 5)]] *= -1
    (frame,) = receive(shape(symbols))
    assert (frame.intact, frame.corrections) == (True, 12)


@pytest.mark.parametrize("snr_db", [None, 20])
def test_bursts_back_to_back_at_any_level_all_decode(loopback, snr_db):
    arrivals = every_mode_back_to_back(gains_db=(0, 40, 10))
    frames = loopback.carry(arrivals, seed=8, snr_db=snr_db)
    assert intact(frames) == pdus(arrivals)
    starts_s = [arrival.start_s for arrival in arrivals]
    assert [frame.time_s for frame in frames] == pytest.approx(starts_s, abs=SYMBOL_S / 10)


def test_a_faint_preamble_does_not_hold_back_the_burst_behind_it():
    """A radio's stream has no end, so a frame must come without `finish`."""
    false_start = HFDL.samples(full_burst(1, 300, 2))[: round(0.5 * RATE_HZ)] * 10 ** (-31 / 20)
    burst = full_burst(2, 1800)
    signal = np.concatenate([false_start, np.zeros(500), HFDL.samples(burst), np.zeros(400)])
    for seed in range(10):
        heard = signal + noise(np.random.default_rng(seed), len(signal), 20)
        frames = HFDL.modem.make_receiver().push(heard.astype(np.complex64))
        assert intact(frames) == list(burst.frames)


def test_no_burst_is_missed_after_any_length_of_digital_silence():
    burst = full_burst(9, 1800)
    samples = HFDL.samples(burst)
    silences = range(0, 1300, 11)  # longer than one step of the search
    missed = [n for n in silences if intact(receive(np.zeros(n), samples)) != list(burst.frames)]
    assert missed == []


def test_how_the_stream_is_cut_changes_nothing():
    arrivals = every_mode_back_to_back()
    _, samples = propagate(HFDL, arrivals, seed=10, snr_db=8)
    whole = receive(samples)
    assert intact(whole) == pdus(arrivals)
    for pieces in (3, 100, 20_000):
        cuts = np.sort(np.random.default_rng(pieces).integers(0, len(samples), pieces))
        assert receive(*np.split(samples, cuts)) == whole


def test_a_frame_comes_out_within_20_ms_of_its_burst_s_end():
    burst = full_burst(11, 1200)
    silence = np.zeros(round((0.02 - HFDL.modem.pulse_tail_s) * RATE_HZ), np.complex64)
    stream = np.concatenate([HFDL.samples(burst), silence])
    assert intact(HFDL.modem.make_receiver().push(stream)) == list(burst.frames)


@pytest.mark.parametrize("level", [1e-30, 1e-6, 32768, 1e30])
def test_the_level_does_not_matter(level):
    burst = full_burst(12, 1800)
    _, samples = propagate(HFDL, [Arrival(burst, 0)], seed=12, snr_db=8)
    assert intact(receive(samples * level)) == list(burst.frames)


def test_samples_that_are_not_numbers_count_as_silence():
    burst = full_burst(13, 1200)
    samples = HFDL.samples(burst)
    samples[::301], samples[50::401], samples[70::501] = np.nan, np.inf, complex(0, -np.inf)
    before = np.repeat([np.nan, np.inf, 3e38, -3e38j, 1e-44], 3000)
    assert intact(receive(before, samples)) == list(burst.frames)


def test_the_prekey_is_not_needed():
    burst = full_burst(14, 1800)
    (frame,) = receive(HFDL.samples(burst)[round(0.24 * RATE_HZ) :])
    assert (frame.data,) == burst.frames
    assert frame.time_s == pytest.approx(HFDL.modem.pulse_tail_s - 0.24, abs=SYMBOL_S / 10)


def test_a_bad_lpdu_spoils_no_other_and_a_bad_header_gives_nothing(loopback):
    pdu = full_burst(15, 1800).frames[0]

    def with_error(index):
        damaged = pdu[:index] + bytes([pdu[index] ^ 0x10]) + pdu[index + 1 :]
        return damaged, loopback.carry([Arrival(Burst((damaged,), 1800, 1), 0)], seed=15)

    damaged, frames = with_error(300)
    assert [(frame.data, frame.intact) for frame in frames] == [(damaged, False)]
    assert with_error(2)[1] == []


def test_a_second_chance_is_refused_when_two_readings_fit_alike():
    """Three bits are erased, and then also the FCS bits that tell their two values apart."""

    def heard(seed, with_rival):
        (pdu,) = full_burst(seed, 600).frames
        lpdu = bytearray(pdu[9:-2])
        for index in (20, 50, 80):
            lpdu[index] ^= 1
        other = pdu[:9] + lpdu + (fcs(lpdu) if with_rival else pdu[-2:])
        between = sum(HFDL.symbols(Burst((each,), 600, 1)) for each in (pdu, other)) / 2
        signal = shape(between)
        # Noise on the erased symbols would make one reading far likelier than the others.
        on_probes = np.zeros(len(between), complex)
        on_probes[448:979] = noise(np.random.default_rng(seed), 531, 3)
        return intact(receive(signal + shape(on_probes)))

    assert sum(heard(seed, False) == list(full_burst(seed, 600).frames) for seed in range(30)) >= 27
    # The likeliest reading is taken as any receiver would take it, and is one of the two by chance.
    assert sum(bool(heard(seed, True)) for seed in range(30)) <= 8


def test_a_squitter_is_66_octets_and_the_fill_after_the_flush_is_ignored(loopback):
    body = b"\x10" + random.Random(16).randbytes(63)
    squitter = body + fcs(body)
    bursts = [Burst((squitter,), 300, 1), Burst((squitter + b"\0" + b"\xa5" * 60,), 600, 1)]
    for burst in bursts:
        assert intact(loopback.carry([Arrival(burst, 0)], seed=16, snr_db=0)) == [squitter]


def test_a_stronger_burst_is_heard_through_one_that_it_destroys(loopback):
    weak, strong = full_burst(17, 1800, 2), full_burst(18, 1200)
    arrivals = [Arrival(weak, 0), Arrival(strong, 0.9, gain_db=15)]
    assert intact(loopback.carry(arrivals, seed=17, snr_db=15)) == list(strong.frames)


def test_two_equal_bursts_in_one_slot_destroy_each_other(loopback):
    arrivals = [Arrival(full_burst(19, 1800), 0), Arrival(full_burst(20, 1800), 0.004)]
    assert intact(loopback.carry(arrivals, seed=19, snr_db=30)) == []


def test_a_burst_cut_off_after_its_preamble_hides_nothing():
    cut, whole = full_burst(21, 1800, 2), full_burst(22, 1800)
    frames = receive(HFDL.samples(cut)[: round(0.6 * RATE_HZ)], HFDL.samples(whole))
    assert [frame.data for frame in frames] == list(whole.frames)


@pytest.mark.parametrize(("bit_rate", "slots"), MODES)
@pytest.mark.parametrize("echo_symbols", [10, 11, -10])
def test_an_echo_as_late_as_another_mode_s_shift_does_not_mislead(bit_rate, slots, echo_symbols):
    burst = full_burst(23, bit_rate, slots)
    direct = shape(HFDL.symbols(burst), margin=200)
    (frame,) = receive(direct + 0.9j * np.roll(direct, 2 * echo_symbols))
    assert (frame.data,) == burst.frames
    earliest_s = 200 / RATE_HZ + (min(0, echo_symbols) - 0.5) * SYMBOL_S
    assert frame.time_s == pytest.approx(earliest_s, abs=SYMBOL_S / 10)


@pytest.mark.parametrize(("bit_rate", "slots"), [(600, 1), (1200, 1), (1800, 1), (1200, 2)])
def test_the_mode_is_found_though_one_path_fades_out_for_all_of_m1(bit_rate, slots):
    """What is left of M1 then fits two modes equally well, one on each path."""
    burst = full_burst(25, bit_rate, slots)
    sent = shape(HFDL.symbols(burst), margin=200)
    symbols_from_m1 = (np.arange(len(sent)) - 200) / 2 - 765
    fade = 1 - np.exp(-((symbols_from_m1 / 200) ** 4))
    for echo_symbols in (10, -10):
        heard = fade * sent + 1j * np.roll(sent, 2 * echo_symbols)
        assert intact(receive(heard)) == list(burst.frames)
