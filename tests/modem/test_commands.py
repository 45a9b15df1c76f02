import contextlib
import json
import os
import pty
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile
from typer.testing import CliRunner

from aeromodem.curve import wilson_interval
from aeromodem.errors import InputError
from aeromodem.notation import parse_hex, parse_numbers
from aerorig.cli.modem import app
from tests.modem.vdl2_signals import EXAMPLE

HEX = EXAMPLE.hex()
RR = "b2f4d8f60612166bb1b9f6"
AERORIG = Path(sys.executable).with_name("aerorig")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def modem(line, piped=None):
    command, *rest = shlex.split(line)
    arguments = [command, "--waveform", "vdl2", *rest]
    return CliRunner().invoke(app, arguments, piped, catch_exceptions=False)


def json_lines(result):
    assert result.exit_code == 0
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_decode_gives_back_what_encode_wrote():
    [written] = json_lines(
        modem(f"encode --out a.iq --format cu8 --sample-rate 2.4M --json {HEX} {RR}")
    )
    frames = json_lines(modem("decode a.iq --format CU8 --sample-rate 2400000 --json"))
    assert [frame["hex"] for frame in frames] == [HEX, RR]
    assert frames[0]["time_s"] == pytest.approx(written["burst_start_s"], abs=5e-6)
    assert Path("a.iq").stat().st_size == 2 * written["samples"]


def test_text_output_names_the_rate_and_shows_the_frame():
    assert "105000 Hz" in modem(f"encode --out a.wav {HEX}").stdout
    assert modem("decode a.wav").stdout.split()[-1] == HEX


def test_a_file_without_frames_is_no_error_but_is_pointed_out():
    Path("a.cs16").write_bytes(bytes(40_000))
    result = modem("decode a.cs16 --sample-rate 48k --json")
    assert json_lines(result) == []
    assert "No frames" in result.stderr


@pytest.mark.parametrize(
    "text", ["04AB7e", " 04 ab 7E\r\n", "04:AB:7E", "0x04ab7e", "0x04, 0XAB, 0x7e", "04-ab\xa07e"]
)
def test_hex_as_people_type_it(text):
    assert parse_hex(text) == b"\x04\xab\x7e"


def test_spaced_hex_needs_no_quotes():
    modem(f"encode --out a.wav {EXAMPLE.hex(' ')}")
    assert modem("decode a.wav").stdout.split()[-1] == HEX


def test_lists_and_ranges_of_numbers():
    assert parse_numbers("-1, 2:3:0.5,−4:-3,0.1:0.3:0.1") == [-1, 2, 2.5, 3, -4, -3, 0.1, 0.2, 0.3]


def test_wilson_interval_has_the_textbook_values():
    assert wilson_interval(0, 100) == pytest.approx((0, 0.0370), abs=1e-4)
    assert wilson_interval(10, 100) == pytest.approx((0.0552, 0.1744), abs=1e-4)
    assert wilson_interval(100, 100) == pytest.approx((0.9630, 1), abs=1e-4)


def test_a_curve_counts_frames_and_repeats_from_the_seed_it_drew():
    none, some, every = json_lines(modem("curve --snr -5,13.5 --snr 30 --frames 40 --json"))
    assert (none["decoded"], none["error_rate"], every["decoded"]) == (0, 1, 40)
    assert some["error_rate_low"] <= some["error_rate"] <= some["error_rate_high"]
    assert json_lines(modem(f"curve --snr 13.5 --frames 40 --seed {some['seed']} --json")) == [some]


def test_a_curve_as_text_states_its_conditions():
    lines = modem("curve --snr 30 --frames 5 --seed 3 --carrier-offset 800").stdout.splitlines()
    assert lines[0] == "vdl2 in loopback: 249-octet frames, awgn, ±800 Hz, ±0 ppm, seed 3"
    assert lines[2].split()[:4] == ["30", "5", "5", "0"]


@pytest.fixture
def awkward_files():
    for name in ["raw.cs16", "raw.bin", "alone.sigmf-data", "text.sigmf-meta", "text.wav"]:
        Path(name).write_bytes(b"not a signal" * 100)
    Path("bad.sigmf").write_bytes(b"not an archive" * 100)
    Path("empty.cs16").touch()
    Path("folder.cs16").mkdir()
    soundfile.write("mono.wav", np.zeros(100), 48_000)
    soundfile.write("four.wav", np.zeros((100, 4)), 48_000)
    soundfile.write("slow.wav", np.zeros((100, 2)), 8_000)
    soundfile.write("none.wav", np.zeros((0, 2)), 48_000)
    Path("header.wav").write_bytes(Path("slow.wav").read_bytes()[:30])
    for name, fields in {
        "rateless": {},
        "wordy": {"core:sample_rate": "48k"},
        "altered": {"core:sha512": "0" * 128},
        "odd": {"core:datatype": "cq7"},
        "lone": {},
    }.items():
        metadata = {"global": {"core:datatype": "cu8"} | fields, "captures": []}
        Path(f"{name}.sigmf-meta").write_text(json.dumps(metadata))
        Path(f"{name}.sigmf-data").write_bytes(bytes(100))
    Path("lone.sigmf-data").unlink()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("decode raw.cs16 --waveform acars", "unknown waveform 'acars'; choose vdl2"),
        ("decode raw.cs16", "sample rate of raw.cs16 is unknown; give it with --sample-rate"),
        ("decode rateless.sigmf-meta", "sample rate of rateless.sigmf-meta is unknown"),
        ("decode raw.bin --sample-rate 48k", r"--format \(cs16, cf32, cu8\)"),
        ("decode raw.bin --format s24", "unknown format 's24'; choose from cs16, cf32, cu8"),
        ("decode raw.cs16 --sample-rate fast", "'fast' is not a sample rate"),
        ("decode raw.cs16 --sample-rate nan", "sample rate from 19800"),
        ("decode raw.cs16 --sample-rate 0", "sample rate from 19800"),
        ("decode slow.wav", "sample rate from 19800 .* not 8000"),
        ("decode mono.wav", "is mono; vdl2 needs two channels"),
        ("decode four.wav", "has 4 channels"),
        ("decode none.wav", "holds no samples"),
        ("decode text.wav", "not a readable WAV file"),
        ("decode header.wav", "not a readable WAV file"),
        ("decode empty.cs16", "is empty"),
        ("decode absent.wav", "cannot read absent.wav: No such file"),
        ("decode folder.cs16", "is a folder"),
        ("decode alone.sigmf-data", "cannot read alone.sigmf-meta"),
        ("decode lone.sigmf-meta", "lone.sigmf-data is missing"),
        ("decode text.sigmf-meta", "not a readable SigMF recording"),
        ("decode bad.sigmf", "not a readable SigMF recording"),
        ("decode wordy.sigmf-meta", "'48k', which is not a number"),
        ("decode altered.sigmf-meta", "hash does not match"),
        ("decode odd.sigmf-meta", "Unrecognized datatype"),
        (f"encode --out raw.cs16 {HEX}g0", "not hex: it holds 'g'"),
        (f"encode --out raw.cs16 {HEX}0", "odd number of hex digits"),
        ("encode --out raw.cs16 ''", "frame is empty"),
        ("encode --out raw.cs16 04 12 16", "frame 1 has 3 octets; an AVLC frame has 11"),
        (f"encode --out raw.cs16 {RR} {HEX[:-2]}00", "frame 2 has a bad FCS: .* not 88fb"),
        (f"encode --out raw.cs16 {HEX[:-4]}", "left out, add 88fb"),
        (f"encode --out raw.cs16 --rate 300 {HEX}", "one rate"),
        (f"encode --out raw.cs16 --sample-rate 12k {HEX}", "sample rate from 19800"),
        (f"encode --out raw.bin {HEX}", "--format"),
        (f"encode --out mono.wav --sample-rate 48000.5 {HEX}", "whole sample rate"),
        (f"encode --out absent/a.wav {HEX}", "cannot write absent/a.wav: No such file"),
        (f"encode --out raw.bin/a.wav {HEX}", "cannot write raw.bin/a.wav: Not a directory"),
        (f"encode --out folder.cs16 {HEX}", "is a folder"),
        ("curve --snr loud", "write 15, 14,15,16 or 12:18:0.5"),
        ("curve --snr 18:12", "rising range"),
        ("curve --snr 15,1e9", "SNR must be within"),
        ("curve --frames 0", "at least 1 frame"),
        ("curve --octets 5", "choose from 11"),
        ("curve --channel stormy", "choose from awgn, ccir-good"),
    ],
)
@pytest.mark.usefixtures("awkward_files")
def test_bad_input_gets_one_line_and_changes_no_file(line, message):
    def contents():
        return {path: path.is_file() and path.read_bytes() for path in Path().iterdir()}

    before = contents()
    with pytest.raises(InputError, match=message) as raised:
        modem(line)
    assert "\n" not in str(raised.value)
    assert contents() == before


def test_the_installed_command_exits_with_2_and_one_line():
    Path("a.cs16").write_bytes(bytes(400))
    command = [AERORIG, "modem", "decode", "--waveform", "vdl2", "a.cs16", "--json"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)


def test_progress_shows_on_a_terminal_and_stays_out_of_the_results():
    modem(f"encode --out a.wav {HEX}")
    screen, terminal = pty.openpty()
    command = [AERORIG, "modem", "decode", "--waveform", "vdl2", "a.wav", "--json"]
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal, env=environment) as run:
        os.close(terminal)
        shown = b""
        with contextlib.suppress(OSError):  # how a terminal tells that its other end has closed
            while piece := os.read(screen, 4096):
                shown += piece
        os.close(screen)
        assert json.loads(run.stdout.read())["hex"] == HEX
    assert b"Decoding" in shown
