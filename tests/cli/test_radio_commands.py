"""The commands on virtual USRPs, each in an empty network namespace."""

import json
import signal

import pytest

from aerorig.bench.file import load_bench
from tests.usrp.benches import run, start, virtual, write_bench

SUITE = """*** Settings ***
Library    aerorig.keywords.Aerorig

*** Test Cases ***
First
    Complete Handshake
    FOR    ${_}    IN RANGE    20
        Send Message    client    REQUEST CLIMB
    END
Second
    Complete Handshake
"""


def handshake(folder, bench, *options):
    return run(folder, "handshake", "--bench", bench, "--json", "--seed", 1, *options)


def events(folder, kind):
    lines = map(json.loads, (folder / "events.jsonl").read_text().splitlines())
    return [line for line in lines if line["event"] == kind]


def test_a_vhf_handshake_crosses_usrp_sink_and_usrp_source(tmp_path):
    bench = write_bench(tmp_path, virtual("ppm=2"), after="calibrated_until = 2031-05-06")
    done = handshake(tmp_path, bench, "--out", "out", "--runs", 2)
    assert done.code == 0, done.err
    for result in done.lines:
        assert (result["ok"], result["mode"], result["clock"]) == (True, "virtual-radio", "stepped")
        assert (result["frames_lost"], result["tx_lead_s"]) == (0, 0.05)
        assert result["notice"] in done.err
    radio = events(tmp_path / "out", "run-started")[0]["bench"]["radios"]["vhf"]["ground"]
    assert (radio["serial"], radio["hardware"]) == ("V2", "virtual b210")
    assert (radio["rx_rate_hz"], radio["calibrated_until"]) == (250e3, "2031-05-06")


def test_an_hf_handshake_crosses_usrp_sink_and_usrp_source_in_its_slots(tmp_path):
    done = handshake(tmp_path, "virtual-usrp", "--link", "hf", "--kex", "X25519", "--out", "out")
    assert done.code == 0, done.err
    [result] = done.lines
    assert (result["ok"], result["mode"], result["frames_lost"]) == (True, "virtual-radio", 0)
    # The aircraft knows the slots only from the squitters, which come 10 ms late.
    bursts = events(tmp_path / "out", "burst-sent")
    assert {burst["station"] for burst in bursts} == {"aircraft", "ground"}
    for burst in bursts:
        path_s = 0.01 if burst["station"] == "aircraft" else 0
        slots = (burst["start_s"] - bursts[0]["start_s"] - path_s) / (32 / 13)
        assert slots == pytest.approx(round(slots), abs=1e-4)


@pytest.mark.xdist_group("realtime")
def test_a_vhf_handshake_completes_on_the_wall_clock(tmp_path):
    """The lead is the longest allowed, so only a host that stalls for a second is late."""
    done = handshake(tmp_path, "virtual-usrp", "--tx-lead", 1, "--kex", "X25519")
    assert done.code == 0, done.err
    [result] = done.lines
    assert (result["ok"], result["mode"], result["clock"]) == (True, "virtual-radio", "wall")
    assert result["total_s"] == result["link_s"]


@pytest.mark.parametrize(
    ("table", "options", "words"),
    [
        (virtual(), ["--tx-lead", 0, "--link-option", "delay_s=0"], "late"),
        (virtual(ground="underflow=3"), [], "the ground radio ran dry"),
        (virtual(ground="busy=1"), [], "the ground radio won't open"),
    ],
    ids=["late", "underflow", "busy"],
)
def test_a_radio_s_fault_is_exit_3_and_gives_no_result(tmp_path, table, options, words):
    done = handshake(tmp_path, write_bench(tmp_path, table), *options)
    assert (done.code, done.out) == (3, "")
    assert words in done.err.splitlines()[-1]


def test_a_fault_is_one_test_s_bench_error_and_the_next_stays_on_the_radios(tmp_path):
    (tmp_path / "two.robot").write_text(SUITE)
    # The device counts its bursts from when it opens, and only the first test sends that many.
    bench = write_bench(tmp_path, virtual(aircraft="late=20"))
    done = run(tmp_path, "run", "two.robot", "--bench", bench, "--seed", 1, "--json", "--out", "o")
    assert done.code == 3
    assert [line["verdict"] for line in done.lines] == ["bench error", "passed"]
    assert [line["modes"] for line in done.lines] == 2 * [["virtual-radio"]]
    [notice] = done.lines[1]["notices"]
    assert done.err.startswith(f"aerorig: notice: {notice}")


def test_missing_radios_give_a_notice_first_and_in_the_result(tmp_path):
    done = handshake(tmp_path, "two-b210")
    [result] = done.lines
    assert (done.code, result["mode"], result["tx_lead_s"]) == (0, "loopback", 0)
    assert done.err == f"aerorig: notice: {result['notice']}\n"


@pytest.mark.parametrize("command", ["handshake", "run"])
def test_required_hardware_that_is_missing_is_exit_3_before_anything_runs(tmp_path, command):
    done = run(tmp_path, command, "--require-hardware", "--out", "out")
    assert (done.code, done.out) == (3, "")
    assert "hardware is required" in done.err
    assert not (tmp_path / "out").exists()


def test_a_dry_run_opens_no_radio(tmp_path):
    (tmp_path / "two.robot").write_text(SUITE)
    bench = write_bench(tmp_path, virtual("busy=1"))
    done = run(tmp_path, "run", "two.robot", "--bench", bench, "--dry-run", "--json")
    assert [line["stopped_early"] for line in done.lines] == [None, None]


def test_a_run_holds_the_bench_until_a_signal_stops_it(tmp_path):
    bench = write_bench(tmp_path, virtual())
    with start(tmp_path, "handshake", "--bench", bench, "--runs", 10_000, "--json") as first:
        try:
            assert json.loads(first.stdout.readline())["ok"]
            second = handshake(tmp_path, bench)
            first.send_signal(signal.SIGTERM)
            _, err = first.communicate(timeout=120)
        finally:
            first.kill()
    assert (second.code, "the bench is in use" in second.err) == (3, True)
    assert (first.returncode, "Traceback" in err) == (130, False)


def test_init_writes_a_bench_that_loads_and_never_overwrites_one(tmp_path):
    assert run(tmp_path, "init").code == 0
    path = tmp_path / "bench.toml"
    assert load_bench(str(path)).radio.by_link == {}
    path.write_text("mine")
    again = run(tmp_path, "init", "--search")
    assert (again.code, "exists already" in again.err, path.read_text()) == (2, True, "mine")


def test_doctor_checks_every_part_and_says_how_to_mend_one(tmp_path):
    def examine(table):
        bench = write_bench(tmp_path, table, after="calibrated_until = 2020-01-01")
        done = run(tmp_path, "doctor", "--bench", bench, "--json")
        return done.code, {line["part"]: (line["status"], line["detail"]) for line in done.lines}

    code, parts = examine(virtual())
    assert code == 0
    assert {part for part, (status, _) in parts.items() if status != "ok"} == {
        "vhf calibration",
        "hf radios",
    }
    assert "lapsed" in parts["vhf calibration"][1]

    code, parts = examine(virtual(ground="attenuation_db=10"))
    assert (code, parts["vhf radios"][0], parts["hf modem"][0]) == (3, "failed", "ok")
    assert "check that the attenuators are fitted" in parts["vhf radios"][1]


@pytest.mark.long
def test_the_smoke_suite_passes_on_the_shipped_virtual_bench(tmp_path):
    assert run(tmp_path, "run", "smoke", "--bench", "virtual-usrp").code == 0


@pytest.mark.long
@pytest.mark.xdist_group("realtime")
def test_an_hf_link_on_radios_misses_no_slot_while_its_test_sleeps(tmp_path):
    """The ground sends a squitter every 32 s."""
    steps = ("Use Link    hf", "Complete Handshake", "Sleep    40", "Send Message    client    HI")
    (tmp_path / "nap.robot").write_text(
        SUITE.partition("First")[0] + "\n    ".join(("Nap", *steps))
    )
    done = run(tmp_path, "run", "nap.robot", "--bench", "emulated-n210", "--clock", "wall")
    assert done.code == 0, done.out
