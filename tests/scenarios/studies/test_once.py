"""The programs that do one operation, against other implementations and Valgrind's massif."""

import re
import subprocess
from dataclasses import replace

import pytest

from aerorig.core.errors import BenchError
from aerorig.scenarios.studies import once
from tests.protocols.sealed import reference

SIGNING = "X25519MLKEM768MLDSA"


@pytest.mark.parametrize("suite", reference.SUITES)
def test_each_program_speaks_the_partition_s_suite(tmp_path, suite):
    jobs, other = once.prepare(suite, b"WILCO", 1, tmp_path), reference.SUITES[suite]
    theirs = other.generate()
    sender, recipient = ((tmp_path / f"{n}.public").read_bytes() for n in ("sender", "recipient"))
    for party in ("sender", "recipient"):
        (tmp_path / f"{party}.public").write_bytes(theirs.public)
    (tmp_path / "sealed").write_bytes(other.seal(theirs, recipient, b"UNABLE"))

    sealed, opened = (subprocess.check_output(job.command, cwd=tmp_path) for job in jobs.values())

    assert (other.open(theirs, sender, sealed), opened) == (b"WILCO", b"UNABLE")


def test_only_the_hybrids_program_links_liboqs_and_the_empty_one_no_cryptography():
    empty, classical, hybrid = (once.program(s).read_bytes() for s in ("empty", "X25519", SIGNING))

    assert [b"OQS_" in each for each in (empty, classical, hybrid)] == [False, False, True]
    assert [b"HPKE-v1" in each for each in (empty, classical, hybrid)] == [False, True, True]


def massif_peak_bytes(job, option, field):
    out = job.folder / "massif"
    tool = ["valgrind", "-q", "--tool=massif", "--peak-inaccuracy=0", f"--massif-out-file={out}"]
    exact = ["--time-unit=B", "--max-snapshots=1000"]
    subprocess.run([*tool, *exact, option, *job.command], cwd=job.folder, stdout=-3, check=True)
    return max(map(int, re.findall(rf"{field}=(\d+)", out.read_text())))


@pytest.mark.parametrize("operation", ["seal", "open"])
def test_the_least_stack_is_massif_s_and_the_kernel_s_random_start(tmp_path, operation):
    job = once.prepare(SIGNING, b"WILCO", 1, tmp_path)[operation]

    over_bytes = job.least_bytes("stack", 20) - massif_peak_bytes(
        job, "--stacks=yes", "mem_stacks_B"
    )

    # Linux starts the stack up to 8 KiB lower, puts the arguments there too, and counts pages.
    assert 0 < over_bytes <= 8192 + 2 * once.PAGE_BYTES


def test_the_least_memory_holds_the_whole_program(tmp_path):
    job = once.prepare(SIGNING, b"WILCO", 1, tmp_path)["seal"]
    sizes = subprocess.check_output(["size", job.command[0]], text=True)

    over_bytes = job.least_bytes("as", 5) - int(sizes.splitlines()[1].split()[3])

    assert 100_000 < over_bytes < 600_000, "a stack and a heap of 132 KiB each, and a little more"


def test_a_run_with_the_wrong_output_has_not_worked(tmp_path):
    job = replace(once.prepare("X25519", b"WILCO", 1, tmp_path)["open"], right_output=b"UNABLE")

    with pytest.raises(BenchError, match="fails even with --stack"):
        job.least_bytes("stack", 1)
