"""Wrong values on every command: exit code 2, one message, and nothing left behind."""

import shlex
import signal
import sys

import pytest

from aerorig.cli.main import main

NUMBERS = ["nan", "inf", "-1", "9" * 30, ""]
FILES = ["", "folder", "binary", "nowhere/x", "loop", "x" * 300, "/dev/zero", "~nobody-here/x"]
FOLDERS = ["folder", "binary", "binary/x", "/proc/x/y", "loop", "x" * 300]
NAMES = ["", "²"]
ENCODE = "modem encode --waveform vdl2 0412166ab0f4d8f70348697eff88fb"
CURVE = "modem curve --waveform vdl2 --snr 15"

WRONG = {
    "handshake --link": NAMES,
    "handshake --kex": NAMES,
    "handshake --mtu": NUMBERS,
    "handshake --timer": NUMBERS,
    "handshake --loss": NUMBERS,
    "handshake --load": NUMBERS,
    "handshake --tx-lead": NUMBERS,
    "handshake --timeout": NUMBERS,
    "handshake --runs": NUMBERS,
    "handshake --seed": NUMBERS,
    "handshake --link hf --rate": NUMBERS,
    "handshake --link ldacs --rate": NUMBERS,
    "handshake --snr": ["nan", "inf", "-1e30"],
    "handshake --drop": ["nan", "0", "²", "9" * 5000],
    "handshake --dtls-option": ["", "=", "server_name=\udcff", "server_name=" + "a" * 65],
    "handshake --bench": FILES,
    "handshake --profile": FILES,
    "handshake --out": FOLDERS,
    "run": FILES[1:],
    "run smoke --requirements": FILES,
    "run smoke --sign-key": FILES,
    "run smoke --out": FOLDERS,
    "campaign": FILES,
    "campaign one.toml --runs": NUMBERS,
    "campaign one.toml --out": FOLDERS,
    "bridge --forward 9 --listen": NUMBERS[2:],
    "bridge --forward 9 --listen 0 --queue": NUMBERS,
    "bridge --forward 9 --listen 0 --out": FOLDERS,
    "certs --out new --days": NUMBERS,
    "certs --out": FOLDERS,
    "keygen --out": FOLDERS,
    "doctor --bench": FILES,
    "algorithms": NAMES,
    "known-answers": NAMES,
    "speed X25519 --seconds": NUMBERS,
    "partition measure": NAMES,
    "partition measure --size": NUMBERS,
    "partition measure --rounds": NUMBERS,
    "partition send text --mtu": NUMBERS,
    "partition send text --mode": NAMES,
    "partition send text --out": FOLDERS,
    "verify": FILES[2:],
    "verify folder --key": FILES,
    "replay": FILES,
    "compare folder": FILES,
    "compare folder folder --tolerance": NUMBERS,
    "report --out new": FILES,
    f"{ENCODE} --out a.cf32 --sample-rate": NUMBERS,
    f"{ENCODE} --format cf32 --out": ["folder", "binary/x", "/proc/x/y", "x" * 300],
    "modem decode --waveform vdl2": FILES,
    f"{CURVE} --frames": NUMBERS,
    f"{CURVE} --octets": NUMBERS,
    f"{CURVE} --carrier-offset": ["nan", "inf", "1e30"],
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / "folder").mkdir()
    (tmp_path / "folder/file").touch()
    (tmp_path / "binary").write_bytes(bytes(range(256)))
    (tmp_path / "loop").symlink_to("loop")
    (tmp_path / "one.toml").write_text("runs = 1")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    return tmp_path


@pytest.mark.parametrize("command", WRONG)
def test_a_wrong_value_is_refused_with_one_message(command, folder, monkeypatch, capsys):
    before = set(folder.rglob("*"))
    for value in WRONG[command]:
        monkeypatch.setattr(sys, "argv", ["aerorig", *shlex.split(command), value])
        with pytest.raises(SystemExit) as stop:
            main()
        lines = capsys.readouterr().err.splitlines()
        errors = [line for line in lines if line.startswith(("aerorig: error: ", "Error: "))]

        assert (stop.value.code, errors) == (2, lines[-1:]), value
        assert set(folder.rglob("*")) == before, value
