"""Recordings as other people's recorders leave them."""

import hashlib
import json
import random
import shutil
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
import sigmf
import soundfile

from aeromodem.bursts import Burst
from aeromodem.decode import decode_file
from aeromodem.errors import InputError
from aeromodem.files import formats
from aeromodem.files.raw import SAMPLE_FORMATS
from aeromodem.waveforms import waveform
from tests.modem.test_commands import AERORIG, HEX, json_lines, modem
from tests.modem.vdl2_signals import EXAMPLE, VDL2, data_of

HFDL = waveform("hfdl")
RATE_HZ = 48_000


def signal(offset_hz=0, rate_hz=RATE_HZ, modem=VDL2, burst=None):
    samples = np.pad(modem.samples(burst or Burst((EXAMPLE,)), rate_hz), 2_000)
    turns = (modem.centre_hz + offset_hz) / rate_hz * np.arange(len(samples))
    return (0.4 * samples * np.exp(2j * np.pi * turns)).astype(np.complex64)


def hfdl_burst():
    return HFDL.random_burst(random.Random(1), 64, 300, 1)


DATA = SAMPLE_FORMATS["cs16"].to_bytes(signal())
BLOCKS = [DATA[at : at + 400] for at in range(0, len(DATA), 400)]
LENGTH = len(DATA) // 4


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def samples_of(name):
    pieces = [piece for each in formats.read(Path(name)) for piece in each.pieces]
    return np.concatenate(pieces)


def assert_same_as_clean(name):
    assert SAMPLE_FORMATS["cs16"].to_bytes(samples_of(name)) == DATA
    assert data_of(decode_file(VDL2, Path(name))) == (EXAMPLE,)


def save_sigmf(name, data, fields=None, captures=({},), annotations=()):
    def core(values):
        return {f"core:{key}": value for key, value in values.items()}

    fields = {"datatype": "ci16_le", "sample_rate": RATE_HZ, "version": "1.2.0"} | (fields or {})
    metadata = {
        "global": core(fields | {"sha512": hashlib.sha512(data).hexdigest()}),
        "captures": [core({"sample_start": 0} | each) for each in captures],
        "annotations": list(map(core, annotations)),
    }
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(fields.get("dataset", f"{name}.sigmf-data")).write_bytes(data)
    Path(f"{name}.sigmf-meta").write_text(json.dumps(metadata))
    return Path(f"{name}.sigmf-meta")


@pytest.mark.parametrize(("offset", "first"), [(0, 0), (10**9, 10**9), (50, 50), (10**9, 0)])
@pytest.mark.parametrize("header", [0, 7, 64])
def test_sigmf_headers_trailers_and_offsets_are_not_samples(header, offset, first):
    data = b"".join(b"\x7f" * header + block for block in BLOCKS) + b"end"
    fields = {"dataset": "a.dat", "offset": offset, "trailing_bytes": 3}
    captures = [
        {"sample_start": first + 100 * n, "header_bytes": header} for n in range(len(BLOCKS))
    ]
    notes = [{"sample_start": first, "sample_count": LENGTH}]

    assert_same_as_clean(save_sigmf("a", data, fields, captures, notes))


@pytest.mark.parametrize(
    "datatype", ["ci8", "cu8", "cu16_be", "ci32_le", "cf32_be", "cf64_le", "ri16_le", "rf32_le"]
)
def test_sigmf_samples_are_those_that_its_own_library_reads(datatype):
    component = sigmf.sigmffile.dtype_info(datatype)["component_dtype"]
    path = save_sigmf("a", np.arange(120).astype(component).tobytes(), {"datatype": datatype})

    assert samples_of(path) == pytest.approx(sigmf.fromfile(path).read_samples())


@pytest.mark.parametrize(
    ("kind", "suffix"), [("tar", ""), ("gztar", ".gz"), ("xztar", ".xz"), ("zip", ".zip")]
)
def test_every_recording_of_an_archive_is_decoded_and_named(kind, suffix):
    save_sigmf("all/a/a", DATA)
    save_sigmf("all/b/b", signal(0, 96_000).tobytes(), {"datatype": "cf32_le", "sample_rate": 96e3})
    save_sigmf("all/quiet/quiet", bytes(len(DATA)))
    Path("all/a/._a.sigmf-meta").write_bytes(b"\0\5\x16\7")
    Path(shutil.make_archive("packed", kind, "all")).rename(f"all.sigmf{suffix}")
    frames = json_lines(modem(f"decode all.sigmf{suffix} --json"))

    assert sorted((each["recording"], each["hex"]) for each in frames) == [
        ("a/a", HEX),
        ("b/b", HEX),
    ]


@pytest.mark.parametrize(
    ("captures", "notes", "words"),
    [
        ([{"sample_start": 50}, {"sample_start": 51 + LENGTH}], [], "last capture"),
        ([{"sample_start": 50}], [{"sample_start": 51, "sample_count": LENGTH}], "last annotation"),
    ],
)
def test_sigmf_that_ends_early_gives_its_frames_and_then_an_error(captures, notes, words):
    frames = decode_file(VDL2, save_sigmf("a", DATA, {"offset": 50}, captures, notes))

    assert next(frames).data == EXAMPLE
    with pytest.raises(InputError, match=f"truncated: its data ends before its {words}"):
        next(frames)


def wav(chunks, riff_bytes=None):
    body = b"WAVEfmt " + struct.pack("<IHHIIHH", 16, 1, 2, RATE_HZ, 4 * RATE_HZ, 4, 16) + chunks
    return b"RIFF" + struct.pack("<I", len(body) if riff_bytes is None else riff_bytes) + body


def chunk(name, data, size=None):
    return name + struct.pack("<I", len(data) if size is None else size) + data


def library_wav(**options):
    soundfile.write("made.wav", np.frombuffer(DATA, "<i2").reshape(-1, 2), RATE_HZ, **options)
    return Path("made.wav").read_bytes()


def crashed_rf64():
    whole = library_wav(format="RF64")
    return whole[:20] + bytes(24) + whole[44:]


WAVS = {
    "KiwiSDR": lambda: wav(b"".join(chunk(b"kiwi", bytes(10)) + chunk(b"data", b) for b in BLOCKS)),
    "RF64": lambda: library_wav(format="RF64"),
    "big-endian": lambda: library_wav(endian="BIG"),
    "notes around": lambda: wav(
        chunk(b"auxi", b"odd") + b"\0" + chunk(b"data", DATA) + chunk(b"LIST", b"INFO")
    ),
}
CRASHED = {
    "both lengths 0": lambda: wav(chunk(b"data", DATA, 0), 0),
    "the header's own length": lambda: wav(chunk(b"data", DATA + b"\1", 0), 36),
    "an old length": lambda: wav(chunk(b"data", DATA, 8400), 8436),
    "RF64": crashed_rf64,
}


@pytest.mark.parametrize("make", [*WAVS.values(), *CRASHED.values()], ids=[*WAVS, *CRASHED])
def test_a_wav_file_gives_all_its_samples_and_nothing_else(make):
    Path("a.wav").write_bytes(make())

    assert_same_as_clean("a.wav")


@pytest.mark.parametrize("layout", WAVS)
def test_a_truncated_wav_file_gives_its_frames_and_then_an_error(layout):
    Path("a.wav").write_bytes(WAVS[layout]()[:-1001])
    frames = decode_file(VDL2, Path("a.wav"))

    assert next(frames).data == EXAMPLE
    with pytest.raises(InputError, match=r"truncated: it has \d+ of the \d+ bytes"):
        next(frames)


def test_frames_from_a_pipe_come_while_it_is_open():
    options = ["--waveform", "vdl2", "--format", "cu8", "--sample-rate", "250k", "--offset", "-50k"]
    command = ["timeout", "60", AERORIG, "modem", "decode", "-", *options]
    data = SAMPLE_FORMATS["cu8"].to_bytes(np.pad(signal(-50_000, 250_000), (0, 50_000)))
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as run:
        for at in range(0, len(data), 1001):
            run.stdin.write(data[at : at + 1001])
        assert run.stdout.readline().split()[-1].decode() == HEX
    assert run.returncode == 0


@pytest.mark.parametrize(
    ("options", "data", "words"),
    [
        ("--sample-rate 48k", DATA, "standard input needs --format"),
        ("--format cs16", DATA, "sample rate of standard input is unknown"),
        ("--format cs16 --sample-rate 48k", b"", "standard input is empty"),
        ("--format cs16 --sample-rate 48k", DATA[:-1], "standard input is truncated"),
        ("--format cs16 --sample-rate 48k", wav(chunk(b"data", DATA)), "holds a WAV file"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_pipe_that_cannot_be_read_says_why(options, data, words):
    with pytest.raises(InputError, match=words):
        modem(f"decode - {options}", data)


@pytest.mark.parametrize("offset_hz", [-7_000, 3_000])
def test_an_hfdl_channel_is_named_by_its_carrier_frequency(offset_hz):
    burst = hfdl_burst()
    data = signal(offset_hz, modem=HFDL, burst=burst).tobytes()
    path = save_sigmf("a", data, {"datatype": "cf32_le"}, [{"frequency": 13_270_000 - offset_hz}])

    for choice in ({"offset_hz": offset_hz}, {"frequency_hz": 13.27e6}):
        [frame] = decode_file(HFDL, path, **choice)
        assert (frame.data,) == burst.frames
        assert frame.carrier_offset_hz == pytest.approx(0, abs=1)


def test_an_hfdl_burst_as_a_bundle_keeps_it_is_centred_on_its_signal():
    data = signal(-1440, HFDL.sample_rate_hz, HFDL, hfdl_burst()).tobytes()
    path = save_sigmf("a", data, {"datatype": "cf32_le", "sample_rate": HFDL.sample_rate_hz})

    assert data_of(decode_file(HFDL, path, offset_hz=-1440)) == hfdl_burst().frames


def test_a_channel_is_followed_through_retunings():
    parts = [signal(75_000, 250_000), signal(0, 250_000), signal(-25_000, 250_000)]
    captures = [
        {"sample_start": n * len(parts[0]), "frequency": frequency_hz}
        for n, frequency_hz in enumerate([136.9e6, 131.5e6, 137e6])
    ]
    fields = {"datatype": "cf32_le", "sample_rate": 250_000}
    save_sigmf("a", np.concatenate(parts).tobytes(), fields, captures)
    for options, words in (("", "tuned to 131.5M, 136.9M"), ("--frequency 136.9", "write 136.9M")):
        with pytest.raises(InputError, match=words):
            modem(f"decode a.sigmf-meta {options}")
    first, last = json_lines(modem("decode a.sigmf-meta --frequency '136.975 MHz' --json"))

    assert last["time_s"] - first["time_s"] == pytest.approx(2 * len(parts[0]) / 250e3, abs=1e-5)


def test_without_frames_the_centre_frequency_is_pointed_out():
    save_sigmf("a", bytes(4000), captures=[{"frequency": 136.9e6}])

    assert "centre of 136.9 MHz, give --frequency" in modem("decode a.sigmf-meta").stderr


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("a.sigmf-meta --frequency 137M", r"\+25000 Hz from its centre of 136.975 MHz"),
        ("a.sigmf-meta --offset -15k", "does not reach a channel -15000 Hz"),
        ("a.sigmf-meta --offset nan", "can't lie nan Hz"),
        ("a.sigmf-meta --offset left", "'left' is not an offset"),
        ("a.sigmf-meta --offset 0 --frequency 137M", "not both"),
        ("made.wav --frequency 137M", "does not state its centre frequency"),
    ],
)
def test_a_channel_that_cannot_be_found_is_refused(line, words):
    save_sigmf("a", DATA, captures=[{"frequency": 136.975e6}])
    library_wav()

    with pytest.raises(InputError, match=words):
        modem(f"decode {line}")


@pytest.mark.parametrize(("name", "offset_hz"), [("vdl2", 0), ("vdl2", 12_000), ("hfdl", 0)])
def test_swapped_i_and_q_are_pointed_out_and_can_be_undone(name, offset_hz):
    burst = hfdl_burst() if name == "hfdl" else Burst((EXAMPLE,))
    samples = signal(offset_hz, modem=waveform(name), burst=burst)
    soundfile.write("a.wav", np.stack([samples.imag, samples.real], axis=1), RATE_HZ)
    line = f"decode a.wav --waveform {name} --offset {offset_hz} --json"
    swapped, undone = modem(line), modem(f"{line} --swap-iq")

    assert json_lines(swapped) == []
    assert "with I and Q swapped. Run again with --swap-iq" in swapped.stderr
    assert [each["hex"] for each in json_lines(undone)] == [burst.frames[0].hex()]
    assert undone.stderr == ""
