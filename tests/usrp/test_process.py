"""The radios have a process of their own, which neither outlives the rig nor takes it along."""

import json
import signal
from contextlib import closing
from unittest import mock

import psutil
import pytest

from aeromodem.errors import RadioError
from aeromodem.usrp import process
from tests.usrp.benches import emulated, run, start, virtual, write_bench
from tests.usrp.isolation import isolated

SUITE = """*** Settings ***
Library    aerorig.keywords.Aerorig
Test Setup    Configure DTLS    kex=X25519    cert=ECDSA-P256

*** Test Cases ***
Unplugged
    Complete Handshake
    FOR    ${_}    IN RANGE    20
        Send Message    client    REQUEST CLIMB
    END
Plugged In Again
    Complete Handshake
"""


def test_a_driver_that_aborts_is_a_bench_error_and_the_evidence_survives(tmp_path):
    (tmp_path / "two.robot").write_text(SUITE)
    bench = write_bench(tmp_path, virtual(aircraft="vanish=12"))
    done = run(tmp_path, "run", "two.robot", "--bench", bench, "--seed", 1, "--json", "--out", "o")
    assert done.code == 3
    assert [line["verdict"] for line in done.lines] == ["bench error", "passed"]
    assert "driver was ended by SIGABRT" in done.lines[0]["message"]
    assert "no device" in done.lines[0]["message"]
    assert json.loads((tmp_path / "o/results.json").read_text())["verdict"] == "bench error"
    assert run(tmp_path, "verify", "o", "--unsigned").code == 0


def test_a_rig_that_is_killed_leaves_no_radio_open(tmp_path):
    bench = write_bench(tmp_path, emulated())
    with start(
        tmp_path, "handshake", "--bench", bench, "--runs", 10_000, "--kex", "X25519", "--json"
    ) as rig:
        try:
            assert json.loads(rig.stdout.readline())["ok"]
            children = psutil.Process(rig.pid).children(recursive=True)
            assert "n210_emulator" in [each.name() for each in children]
        finally:
            rig.send_signal(signal.SIGKILL)
    _, alive = psutil.wait_procs(children, timeout=8)  # before a hung driver would be killed
    assert [each for each in alive if each.status() != psutil.STATUS_ZOMBIE] == []


@isolated
def test_a_driver_that_hangs_is_a_fault_in_bounded_time():
    with closing(process.RadioProcess()) as radios:
        radios._child.send_signal(signal.SIGSTOP)
        with (
            mock.patch.object(process, "PATIENCE_S", 0.2),
            mock.patch.object(process.serve, "CLOSING_S", 0.2),
            pytest.raises(RadioError, match="has not answered"),
        ):
            radios.find("type=b200")
        assert radios._child.returncode == -signal.SIGKILL


def test_a_pc_that_allows_no_namespace_is_told_so(tmp_path, monkeypatch):
    refusal = "echo 'unshare: unshare failed: Operation not permitted' >&2; exit 1"
    monkeypatch.setattr(process, "in_own_network", lambda *_: ["sh", "-c", refusal])
    with pytest.raises(RadioError, match="allow user namespaces or run as root"):
        process.RadioProcess(own_network=True).find("type=b200")
