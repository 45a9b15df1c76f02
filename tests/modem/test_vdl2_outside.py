"""The VDL2 modem against other people's transmitter and decoder."""

import json

import numpy as np

from aeromodem.bursts import Burst
from aeromodem.decode import decode_file
from aeromodem.encode import encode_file
from aeromodem.files import formats
from tests.modem.judges import DUMPVDL2_RATE_HZ, Verdict, dumpvdl2, dumpvdl2_file, needs_dumpvdl2
from tests.modem.vdl2_signals import (
    EXAMPLE,
    RATE_HZ,
    VDL2,
    VECTORS,
    flip_bits,
    frames_of,
    random_burst,
    signal_of,
    spoil_octets,
)


def test_decodes_the_recording_of_another_transmitter(recordings):
    name = "vdl2_model_16b_1050kHz.wav"  # its header wrongly states 44,100 samples a second
    frames = decode_file(VDL2, recordings / name, sample_rate_hz=1_050_000)
    expected = json.loads((recordings / "frames.json").read_text())[name]
    assert [frame.data.hex() for frame in frames] == expected


@needs_dumpvdl2
def test_dumpvdl2_decodes_our_bursts_with_no_correction():
    bursts = [Burst(frames_of(vector)) for vector in VECTORS]
    bursts += [random_burst(octets, seed=octets) for octets in range(11, 1040, 37)]
    bursts.append(random_burst(1039, 950, 11))
    sent = [frame for burst in bursts for frame in burst.frames]
    assert dumpvdl2(bursts) == [Verdict(frame, 0, 0) for frame in sent]


@needs_dumpvdl2
def test_dumpvdl2_decodes_an_encoded_file(tmp_path):
    encode_file(VDL2, Burst((EXAMPLE,)), tmp_path / "burst.cs16")
    assert dumpvdl2_file(tmp_path / "burst.cs16") == [Verdict(EXAMPLE, 0, 0)]


@needs_dumpvdl2
def test_the_judge_reports_corrections_when_there_are_some(tmp_path):
    steps = flip_bits(spoil_octets(VECTORS[0]["phase_steps"], [5]), [6])
    spectrum = np.fft.fft(np.pad(signal_of(steps), 4000))
    half = len(spectrum) // 2
    wider = np.insert(
        spectrum, half, np.zeros(len(spectrum) * DUMPVDL2_RATE_HZ // RATE_HZ - 2 * half)
    )
    formats.write(tmp_path / "a.cs16", [np.fft.ifft(wider).astype(np.complex64)], DUMPVDL2_RATE_HZ)
    assert dumpvdl2_file(tmp_path / "a.cs16") == [Verdict(EXAMPLE, 1, 1)]
