"""What `doctor`, `init` and the evidence say of a board."""

import hashlib
import json
import platform
import re

import pytest

from aerorig.bench.file import load_bench
from aerorig.bench.template import bench_text
from aerorig.scenarios.checkup import check_bench
from aerorig.targets.local import PC_AGENT
from tests.boards.benches import bench_file, open_bench, wrong_answers_launcher
from tests.boards.machine import OLD_YOCTO_LACKS


def check_client(access, **changes):
    access.machine.preinstall()
    with open_bench(access, **changes) as bench:
        return next(check_bench(bench, lambda part: None))


def test_the_check_up_describes_a_board_and_says_that_this_one_is_none(sshd):
    found = check_client(sshd, clock="wall")

    assert found.status == "note"
    for words in (
        f"Linux {platform.release()}",
        hashlib.sha256(PC_AGENT.read_bytes()).hexdigest()[:12] + "…, read back from the target",
        "X25519MLKEM768 and ECDSA-P384 give their known answers",
        "live runs will use its address 127.0.0.1",
        "results will say local, not board",
    ):
        assert words in found.detail


def test_the_check_up_fails_a_board_with_wrong_answers(sshd):
    found = check_client(sshd, launcher=wrong_answers_launcher(sshd.machine))
    assert (found.status, "does not give its known answers" in found.detail) == ("failed", True)


def test_the_check_up_fails_a_live_board_without_an_address(console):
    found = check_client(console, clock="wall")
    assert (found.status, "give its address as `ip`" in found.detail) == ("failed", True)


def test_the_check_up_fails_the_wrong_kind_of_board(sshd):
    found = check_client(sshd, board="p2020", agent=str(PC_AGENT))
    assert (found.status, "needs ppc" in found.detail) == ("failed", True)


@pytest.mark.parametrize("machine", [OLD_YOCTO_LACKS], indirect=True)
def test_a_command_s_hash_is_read_back_without_sha256sum(sshd):
    with open_bench(sshd, command=f"{PC_AGENT} {{port}}") as bench:
        target = bench.describe_target("client")

    assert (target["sha256"], target["hash_read_back"]) == (None, "md5")
    assert target["digest_read_back"] == hashlib.md5(PC_AGENT.read_bytes()).hexdigest()


def test_a_bundle_holds_the_hash_that_was_read_back_and_the_console_log(console, aerorig, tmp_path):
    console.machine.preinstall()
    digest = hashlib.sha256(PC_AGENT.read_bytes()).hexdigest()
    options = ("--include", "security", "--bench", bench_file(console), "--out", "run")

    assert aerorig("run", "smoke", *options).code == 0

    run = tmp_path / "run"
    (client,) = (
        each
        for each in json.loads((run / "bom.cdx.json").read_text())["components"]
        if {"name": "aerorig:side", "value": "client"} in each.get("properties", ())
    )
    assert {"name": "aerorig:digest_read_back", "value": digest} in client["properties"]
    assert f"{digest[:12]}…, read back from the target" in (run / "report.html").read_text()
    assert digest in (run / "console-client.log").read_text()
    assert aerorig("verify", "run").code == 0
    (run / "console-client.log").write_text("")
    assert aerorig("verify", "run").code == 1


def test_each_of_a_new_bench_file_s_boards_loads_once_uncommented(tmp_path):
    text = bench_text("lab", [], ["/dev/ttyUSB3", "/dev/ttyUSB4"])
    examples = re.findall(r"^# kind = .*\n(?:# \w+ = .*\n)*", text, re.MULTILINE)
    clients = []
    for example in examples:
        table = re.sub(r"^# ", "", example, flags=re.MULTILINE)
        (tmp_path / "lab.toml").write_text(text.replace('kind = "local"', table, 1))
        clients.append(load_bench(str(tmp_path / "lab.toml")).client)

    assert [client.kind for client in clients] == ["serial", "ssh", "qemu"]
    assert (clients[0].console, 'Also found: "/dev/ttyUSB4"' in text) == ("/dev/ttyUSB3", True)
