import json
import subprocess
import sys

import numpy as np
import pytest
import sigmf
import soundfile

from aeromodem.bursts import Burst
from aeromodem.decode import decode_file, decode_samples
from aeromodem.encode import encode_file
from aeromodem.errors import InputError
from aeromodem.files import formats
from tests.modem.vdl2_signals import EXAMPLE, VDL2, data_of, noise, random_burst

BURST = Burst((EXAMPLE,))


def decode(path, **options):
    return data_of(decode_file(VDL2, path, **options))


@pytest.mark.parametrize("format_name", ["cs16", "cf32", "cu8"])
@pytest.mark.parametrize("name", ["a.iq", "a b.WAV", "a.1.sigmf-meta", "a.sigmf-data", "a.sigmf"])
def test_every_container_carries_every_format(tmp_path, name, format_name):
    encode_file(VDL2, BURST, tmp_path / name, format_name=format_name)
    told = {"format_name": format_name, "sample_rate_hz": 105_000} if name == "a.iq" else {}
    assert decode(tmp_path / name, **told) == BURST.frames
    assert len(list(tmp_path.iterdir())) == (2 if ".sigmf-" in name else 1)


@pytest.mark.parametrize(
    ("name", "expected"),
    [("a.cs16", "004000e0ff7f0080"), ("a.cu8", "bf60ff00"), ("a.cf32", "0000003f000080be")],
)
def test_raw_formats_are_the_usual_ones_and_clip_at_full_scale(tmp_path, name, expected):
    formats.write(tmp_path / name, [np.array([0.5 - 0.25j, 2 - 2j], np.complex64)], 48_000)
    assert (tmp_path / name).read_bytes().hex().startswith(expected)


def test_what_is_written_as_sigmf_is_valid_and_not_clipped(tmp_path):
    encode_file(VDL2, random_burst(4000), tmp_path / "a.sigmf-meta", sample_rate_hz=48_000)
    written = sigmf.fromfile(tmp_path / "a.sigmf-meta")
    written.validate()
    assert written.get_global_field("core:sample_rate") == 48_000
    assert 0.6 < np.abs(written.read_samples()).max() < 1


@pytest.mark.parametrize(
    "rate_hz", [20_000, 42_000, 42_004.3, 44_100, 48_000, 105_000, 250_000, 1.05e6, 2.048e6, 2.4e6]
)
def test_times_are_true_at_any_rate_even_for_bursts_at_the_very_ends(rate_hz):
    tail = round(VDL2.modem.pulse_tail_s * rate_hz)
    burst = VDL2.samples(BURST, rate_hz)[tail:-tail]
    gap = np.zeros(round(rate_hz), np.complex64)
    frames = list(decode_samples(VDL2, [burst, gap, burst], rate_hz))
    first_s = VDL2.modem.pulse_tail_s - tail / rate_hz
    assert data_of(frames) == (EXAMPLE, EXAMPLE)
    assert [frame.time_s - first_s for frame in frames] == pytest.approx(
        [0, (len(burst) + len(gap)) / rate_hz], abs=4e-6
    )


@pytest.mark.parametrize("offset_hz", [25_000, -25_000, 42_000, 100_000])
def test_a_neighbour_40_db_stronger_is_filtered_off(offset_hz):
    rate_hz, wanted = 250_000, random_burst(200)
    air = np.pad(VDL2.samples(wanted, rate_hz), 2_000)
    neighbour = VDL2.samples(random_burst(400, seed=1), rate_hz)[: len(air)]
    air = air + 100 * neighbour * np.exp(2j * np.pi * offset_hz / rate_hz * np.arange(len(air)))
    air += noise(len(air), np.sqrt(rate_hz / 10_500 / 100))
    [frame] = decode_samples(VDL2, [air.astype(np.complex64)], rate_hz)
    assert frame.data == wanted.frames[0]
    assert frame.snr_db == pytest.approx(20, abs=0.7)


def test_samples_that_are_not_numbers_cost_no_frame():
    burst = random_burst(200)
    samples = VDL2.samples(burst, 250_000)
    samples[500::1000] = np.nan
    assert data_of(decode_samples(VDL2, [samples], 250_000)) == burst.frames


def test_files_as_other_programs_save_them(tmp_path):
    samples = 0.5 * VDL2.samples(BURST, 48_000)
    pairs = samples.view(np.float32).reshape(-1, 2)
    soundfile.write(tmp_path / "wide.wav", pairs, 48_000, "PCM_24", format="WAVEX")
    soundfile.write(tmp_path / "long.wav", pairs, 48_000, format="RF64")
    soundfile.write(tmp_path / "misnamed.cu8", pairs, 48_000, format="WAV")
    piped = bytearray((tmp_path / "misnamed.cu8").read_bytes())
    piped[4:8] = piped[40:44] = b"\xff" * 4  # the lengths that a recorder could not know
    (tmp_path / "piped.wav").write_bytes(piped)
    (pairs * 32767).astype(">i2").tofile(tmp_path / "edited.sigmf-data")
    metadata = {"global": {"core:datatype": "ci16_be", "core:sample_rate": 48e3}, "captures": []}
    text = json.dumps(metadata, indent=1).replace("\n", "\r\n")
    (tmp_path / "edited.sigmf-meta").write_text(text, encoding="utf-8-sig")
    for path in tmp_path.iterdir():
        assert decode(path) == BURST.frames, path.name


def test_a_given_rate_overrides_a_wrong_header(tmp_path):
    formats.write(tmp_path / "a.wav", [0.5 * VDL2.samples(BURST, 250_000)], 44_100)
    assert decode(tmp_path / "a.wav") == ()
    assert decode(tmp_path / "a.wav", sample_rate_hz=250_000) == BURST.frames


@pytest.mark.parametrize("name", ["a.cs16", "a.wav"])
def test_a_truncated_file_gives_its_frames_and_then_an_error(tmp_path, name):
    path = tmp_path / name
    encode_file(VDL2, BURST, path)
    path.write_bytes(path.read_bytes()[:-1001])
    frames = decode_file(VDL2, path, sample_rate_hz=105_000)
    assert next(frames).data == EXAMPLE
    with pytest.raises(InputError, match="truncated"):
        next(frames)


@pytest.mark.parametrize("interruption", [KeyboardInterrupt(), OSError(28, "No space left")])
@pytest.mark.parametrize("name", ["a.cs16", "a.wav", "a.sigmf-meta"])
def test_an_interrupted_write_leaves_the_old_file(tmp_path, name, interruption):
    def pieces():
        yield np.zeros(100, np.complex64)
        raise interruption

    encode_file(VDL2, BURST, tmp_path / name)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises((KeyboardInterrupt, InputError)):
        formats.write(tmp_path / name, pieces(), 48_000)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


PEAK_MEMORY = """
import re, sys
from pathlib import Path
from aeromodem.decode import decode_file
from aeromodem.waveforms import waveform
for name in sys.argv[1:]:
    count = sum(1 for _ in decode_file(waveform("vdl2"), Path(name), sample_rate_hz=42_000))
    print(count, re.search(r"VmHWM:\\s*(\\d+)", Path("/proc/self/status").read_text())[1])
"""


@pytest.mark.parametrize("suffix", [".cf32", ".wav", ".sigmf-meta"])
def test_memory_does_not_grow_with_the_file(tmp_path, suffix):
    second = noise(42_000, 0.01).astype(np.complex64)
    burst = VDL2.samples(BURST)
    second[: len(burst)] += 0.5 * burst
    paths = {seconds: tmp_path / f"{seconds}{suffix}" for seconds in (12, 120)}
    for seconds, path in paths.items():
        formats.write(path, [second] * seconds, 42_000, "cf32")
    output = subprocess.check_output([sys.executable, "-c", PEAK_MEMORY, *paths.values()])
    short_count, short_kb, long_count, long_kb = map(int, output.split())
    assert (short_count, long_count) == (12, 120)
    assert long_kb - short_kb < 8_000  # the longer file has 36,000 kB more
