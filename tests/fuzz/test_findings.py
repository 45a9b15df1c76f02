"""What fuzzing has found in the rig's parsers. Those in Rust and C++ are with that code's tests."""

import pytest

from aerorig.core.errors import BenchError
from aerorig.targets.agent import Agent
from aerorig.targets.serial.channel import ConsoleChannel
from tests.fuzz.parsers import HARNESSES, Answers, ScriptedConsole, checksummed
from tests.fuzz.seeds import SEEDS


@pytest.mark.parametrize("name", HARNESSES)
def test_each_harness_keeps_its_promises_on_real_traffic(name):
    seeds = list(SEEDS[name]())
    for seed in seeds:
        HARNESSES[name](seed)

    assert len(seeds) > 1


@pytest.mark.parametrize(
    "frames",
    [
        [b"@R 1 x 2 piece"],
        [b"@R 1 0"],
        [b"@R 1 5 1 past the end"],
        [b"@R 1 1 3 one", b"@R 1 0 2 another count"],
        [b"@E 1 99999999999"],
        [b"@N 1 7"],
        [b"@N 1 -1"],
    ],
)
def test_a_malformed_frame_with_a_good_checksum_is_a_bench_fault(frames):
    with pytest.raises(BenchError, match="malformed frame"):
        ConsoleChannel(ScriptedConsole(map(checksummed, frames))).exchange(b"request", 60)


def test_a_reply_nested_past_the_parsers_limit_is_a_bench_fault():
    with pytest.raises(BenchError, match="did not answer"):
        Agent("the target", Answers(b"[" * 100_000)).reset(None)


def test_hf_comes_to_rest_after_a_segment_that_the_ground_never_sent():
    """The aircraft owed a status for it, and the ground had no reason to give it a slot."""
    found = bytes.fromhex(
        "a001870a191deb440dffff1000000014cd072cd8be6f9f62ac4c09c28206e7e35594aa6b2bd0"
        "feedface530a01040dffff1026000014cdff072cd8be6f9f62ac4c09c28206e7e35594aa6b"
    )
    HARNESSES["hfdl-pdus"](found)  # It asserts that the link ends idle or down.
