"""TLS with an agent or a user's command on a board, and on emulated boards."""

import shutil

import pytest

from aerorig.bench.bench import Bench
from aerorig.bench.file import load_bench
from tests.boards.benches import BOARDS, open_bench
from tests.protocols.dtls.own_stacks import write_bench
from tests.protocols.tls.running import shake_hands
from tests.protocols.tls.test_other_stacks import CLASSICAL, S_SERVER

pytestmark = pytest.mark.xdist_group("realtime")


def test_both_ends_on_one_board_over_ssh(sshd):
    sshd.machine.preinstall()
    table = {"board": "pc", **sshd.settings()}
    with Bench(load_bench(write_bench(sshd.machine.folder, client=table, server=table))) as bench:
        _, result = shake_hands(bench, cert="ML-DSA-44", mutual=True)

    assert (result.error, result.round_trips) == (None, 2.5)
    assert sum("the rig relayed" in each for each in result.warnings) == 2
    assert min(result.client_peak_stack_bytes, result.server_peak_stack_bytes) > 5000


def test_a_users_server_on_a_board(sshd):
    command = S_SERVER.replace("openssl", shutil.which("openssl"))
    with open_bench(sshd, "server", command=command, tls="1.3", **CLASSICAL) as bench:
        _, result = shake_hands(bench)

    assert (result.error, result.round_trips) == (None, 2.5)


@pytest.mark.emulated
@pytest.mark.parametrize("board", BOARDS)
@pytest.mark.parametrize("version", ["1.2", "1.3"])
def test_both_ends_on_an_emulated_board(tmp_path, board, version):
    table = {"kind": "qemu", "board": board}
    with Bench(load_bench(write_bench(tmp_path, client=table, server=table))) as bench:
        _, result = shake_hands(bench, tls=version, kex="ML-KEM-512", cert="ML-DSA-44")

    assert (result.error, result.tls, result.kex) == (None, version, "ML-KEM-512")
    assert {"client_cpu_s", "server_cpu_s", "link_s", "client_done_s"} <= {*result.emulated_times}
    assert not any("relayed" in each for each in result.warnings)
