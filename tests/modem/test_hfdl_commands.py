import json
import shlex

import numpy as np
import pytest
import soundfile
from typer.testing import CliRunner

from aeromodem.errors import InputError
from aerorig.cli.modem import app
from tests.modem.hfdl_signals import VECTORS

HELLO = VECTORS[0]["mpdu_hex"]


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def modem(line):
    command, *rest = shlex.split(line)
    arguments = [command, "--waveform", "hfdl", "--json", *rest]
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == 0
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.mark.parametrize(
    ("vector", "rate"),
    list(
        zip(VECTORS, ("6000", "8000", "11025", "12k", "44100", "48k", "7200", "250k"), strict=True)
    ),
)
def test_decode_gives_back_the_pdu_and_its_mode_at_any_sample_rate(vector, rate):
    mode = f"--rate {vector['bit_rate']} --slots {vector['slots']}"
    [written] = modem(f"encode --out a.wav --sample-rate {rate} {mode} {vector['mpdu_hex']}")
    [frame] = modem("decode a.wav")
    assert frame["hex"] == vector["mpdu_hex"]
    assert (frame["bit_rate"], frame["slots"]) == (vector["bit_rate"], vector["slots"])
    assert frame["time_s"] == pytest.approx(written["burst_start_s"], abs=1e-4)


def test_the_file_is_upper_sideband_and_its_real_part_is_the_audio():
    modem(f"encode --out a.wav {HELLO}")
    pairs, rate_hz = soundfile.read("a.wav")
    prekey = (pairs @ [1, 1j])[round(0.07 * rate_hz) :][: round(0.2 * rate_hz)]
    strongest = np.argmax(np.abs(np.fft.fft(prekey)))
    assert np.fft.fftfreq(len(prekey), 1 / rate_hz)[strongest] == pytest.approx(1440)

    soundfile.write("audio.wav", pairs[:, 0], rate_hz)
    assert [frame["hex"] for frame in modem("decode audio.wav")] == [HELLO]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (f"--rate 300 --slots 1 {VECTORS[1]['mpdu_hex']}", "92 octets is too long .* most is 66"),
        (f"--rate 1000 {HELLO}", "choose 300, 600, 1200 or 1800"),
        (f"{HELLO} {HELLO}", "one PDU, not 2"),
        (f"{HELLO[:-2]}00", "LPDU 1 has a bad FCS"),
    ],
)
def test_encode_refuses_with_the_cause_and_writes_nothing(tmp_path, arguments, message):
    with pytest.raises(InputError, match=message):
        modem(f"encode --out a.wav {arguments}")
    assert list(tmp_path.iterdir()) == []


def test_a_curve_states_its_mode_and_repeats_from_its_seed():
    line = "curve --rate 600 --channel ccir-poor --snr -10,20 --frames 5 --seed 1"
    points = modem(line)
    assert [point["decoded"] for point in points] == [0, 5]
    assert (points[0]["octets"], points[0]["bit_rate"], points[0]["slots"]) == (128, 600, 1)
    assert modem(line) == points


def test_a_curve_without_a_mode_states_the_one_that_it_used():
    [point] = modem("curve --snr 20 --frames 1")
    assert (point["octets"], point["bit_rate"], point["slots"]) == (400, 1800, 1)
    [point] = modem("curve --snr 20 --frames 1 --rate 300 --octets 100")
    assert (point["decoded"], point["slots"]) == (1, 2)
