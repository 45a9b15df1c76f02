"""The P2020's programs work when the kernel refuses every system call that Linux 3.2 lacked."""

import pytest

from aerorig.core.errors import BenchError
from tests.boards.kernels.system import P2020, booted, open_bench
from tests.protocols.dtls.own_stacks import write_bench

pytestmark = [pytest.mark.long, pytest.mark.emulated, pytest.mark.xdist_group("oldest-kernel")]

PROCESS_VM_WRITEV = 352
"""On PowerPC, the last call of Linux 3.2."""
MMAP2 = 192


@pytest.fixture(scope="module")
def system(tmp_path_factory):
    with booted(P2020, tmp_path_factory.mktemp("system")) as system:
        yield system


@pytest.mark.parametrize("kind", ["ssh", "serial"])
def test_the_calls_of_linux_3_2_are_enough(system, kind, aerorig, tmp_path):
    launcher = {"launcher": f"older-kernel {PROCESS_VM_WRITEV}"}
    bench = write_bench(tmp_path, client=system.settings(kind) | launcher)
    suites = ["smoke", "partition"] if kind == "ssh" else ["smoke"]

    done = aerorig("run", *suites, "--bench", bench, "--out", "run", "--json", timeout_s=3600)

    assert (done.code, {line["verdict"] for line in done.lines}) == (0, {"passed"})


def test_a_call_that_the_agent_needs_is_missed(system, tmp_path):
    with (
        open_bench(system, "ssh", tmp_path, launcher=f"older-kernel {MMAP2 - 1}") as bench,
        pytest.raises(BenchError, match="the agent ended"),
    ):
        bench.describe()
