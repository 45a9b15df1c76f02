"""Both receivers behind a real front end's faults, from a file's sample rate."""

import numpy as np
import pytest

from aeromodem.files import formats
from aeromodem.waveforms import WAVEFORMS
from tests.modem.hard_signals import (
    adjacent_channel,
    converted,
    count_decoded,
    frames_in_noise,
    peak_memory_kib,
    random_bursts,
    stream,
    with_noise,
)

VDL2 = WAVEFORMS["vdl2"]
REQUIRED_SNR_DB = {"vdl2": 15, "hfdl": 5}
BURSTS = {"vdl2": 60, "hfdl": 20}
both = pytest.mark.parametrize("waveform", WAVEFORMS.values(), ids=WAVEFORMS)


@pytest.mark.parametrize("count", [150, pytest.param(1000, marks=pytest.mark.long)])
def test_an_adjacent_channel_40_db_stronger_costs_under_half_a_decibel(count):
    bursts = random_bursts(VDL2, count)
    wanted = stream(VDL2, bursts)
    alone = count_decoded(VDL2, with_noise(VDL2, wanted, 13.5), bursts)
    crowded = with_noise(VDL2, wanted, 14) + adjacent_channel(VDL2, len(wanted), 40)

    assert 0.3 * count < alone < 0.85 * count  # on the steep part of the curve
    assert count_decoded(VDL2, converted(crowded, 200), bursts) > alone


@both
@pytest.mark.parametrize("offset_db", [-20, 0, 30])
def test_a_dc_offset_costs_nothing_at_the_required_snr(waveform, offset_db):
    bursts = random_bursts(waveform, BURSTS[waveform.name])
    noisy = with_noise(waveform, stream(waveform, bursts), REQUIRED_SNR_DB[waveform.name])
    offset = 10 ** (offset_db / 20) * np.exp(0.7j)
    assert count_decoded(waveform, noisy + offset, bursts) >= 0.95 * len(bursts)


@both
def test_the_level_may_leap_by_60_db_from_burst_to_burst(waveform):
    bursts = random_bursts(waveform, BURSTS[waveform.name])
    leaping = stream(waveform, bursts, gains_db=(60, 0, 30, 60, 10, 0))
    noisy = with_noise(waveform, leaping, REQUIRED_SNR_DB[waveform.name] + 2)
    assert count_decoded(waveform, converted(noisy, 2000), bursts) == len(bursts)


@both
def test_a_burst_decodes_straight_after_one_that_clips_the_converter(waveform):
    bursts = random_bursts(waveform, BURSTS[waveform.name])
    mixed = stream(waveform, bursts, gains_db=(50, 0))
    noisy = with_noise(waveform, mixed, REQUIRED_SNR_DB[waveform.name] + 2)
    clipped = converted(noisy, 10)

    assert np.mean(np.abs(clipped.real) > 0.999) > 0.4
    assert count_decoded(waveform, clipped, bursts, among=bursts[1::2]) == len(bursts) // 2


def test_a_neighbour_that_clips_the_converter_costs_only_the_bursts_that_it_overlaps():
    bursts = random_bursts(VDL2, 60)
    wanted = with_noise(VDL2, stream(VDL2, bursts), 17)
    neighbour = adjacent_channel(VDL2, len(wanted), 50)
    neighbour[round(len(wanted) * 19.5 / 60) : round(len(wanted) * 40.5 / 60)] = 0
    assert count_decoded(VDL2, converted(wanted + neighbour, 10), bursts, bursts[20:40]) == 20


@both
@pytest.mark.parametrize("seed", range(10))
def test_it_recovers_from_any_values_inside_and_between_bursts(waveform, seed):
    draw = np.random.default_rng(seed)
    *spoilt, last = random_bursts(waveform, 4, seed)
    values = [np.nan, np.inf, -np.inf, 3e38, -3e38, 1e19, 9e14, 1e9, 1e-30, 1e-44, 0]
    receiver, frames = waveform.modem.make_receiver(), []
    for burst in spoilt:
        parts = waveform.samples(burst).view(np.float32) * np.float32(10.0 ** draw.uniform(-20, 14))
        for start in draw.integers(len(parts), size=3):
            parts[start : start + draw.choice([1, 30, 3000]) : draw.choice([1, 7])] = draw.choice(
                values
            )
        frames += receiver.push(parts.view(np.complex64))
    frames += receiver.push(np.pad(waveform.samples(last), (3000, 0))) + receiver.finish()

    heard = [frame.data for frame in frames if frame.intact]
    assert last.frames[0] in heard
    assert set(heard) <= {burst.frames[0] for burst in (*spoilt, last)}
    assert np.isfinite([(f.time_s, f.snr_db, f.carrier_offset_hz) for f in frames]).all()


@both
@pytest.mark.parametrize("minutes", [5, pytest.param(600, marks=pytest.mark.long)])
def test_noise_gives_no_frame(waveform, minutes):
    assert frames_in_noise(waveform, minutes) == []


def test_hfdl_s_memory_is_the_same_at_ten_times_the_length(tmp_path):
    waveform = WAVEFORMS["hfdl"]
    bursts = random_bursts(waveform, BURSTS[waveform.name])
    samples = (0.1 * with_noise(waveform, stream(waveform, bursts), 20)).astype(np.complex64)
    peaks_kib = []
    for times in (1, 10):
        path = tmp_path / f"{times}.cs16"
        formats.write(path, [samples] * times, waveform.file_rate_hz)
        peaks_kib.append(peak_memory_kib(waveform, path))
    assert peaks_kib[1] - peaks_kib[0] < 3000  # the receiver's samples would take over 14,000
