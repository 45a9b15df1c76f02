import shlex

import pytest

from tests.peers.stacks import PEERS


def bench(folder, bug=None):
    path = PEERS["mbedtls"].bench(folder, "server", bug)
    with open(path, "a") as file:  # noqa: PTH123
        file.write("patience_s = 1\n")
    return path


@pytest.mark.parametrize(
    ("bug", "finding"),
    [
        ("fragment-overflow", "crashed, and ended with signal 6"),
        pytest.param("empty-fragment-loops", "hung", marks=pytest.mark.long),
        ("empty-fragment-blocks", "hung"),
    ],
)
def test_a_seeded_bug_is_found_and_its_file_replays_it(aerorig, tmp_path, bug, finding):
    options = ("--seconds", 500, "--seed", 1, "--out", "a finding", "--json")
    search = aerorig("mutate", "--bench", bench(tmp_path, bug), *options)
    [report] = search.lines

    assert (search.code, report["reproduced"], len(report["departures"])) == (1, True, 1)
    assert finding in report["finding"]
    assert (tmp_path / "a finding/capture.pcapng").stat().st_size

    replay = shlex.split(report["replay"])[1:]
    [again] = aerorig(*replay, "--json").lines
    assert again["verdict"] == "failed"
    assert finding in again["message"]

    bench(tmp_path)
    assert aerorig(*replay).code == 0


def test_a_sound_stack_passes_with_progress_and_leaves_no_folder(aerorig, tmp_path):
    done = aerorig("mutate", "--bench", bench(tmp_path), "--seconds", 1, "--seed", 1)

    assert (done.code, done.err) == (0, "Mutating for 1 s, from seed 1.\n")
    assert done.out.startswith("PASSED: no crash or hang of the server in ")
    assert not (tmp_path / "results").exists()


def test_a_stack_that_never_works_is_no_pass(aerorig, tmp_path):
    done = aerorig("mutate", "--bench", bench(tmp_path), "--kex", "X25519", "--dtls", "1.3")

    assert done.code == 3
    assert "the server carries no data with a sound peer" in done.err


def test_the_target_must_be_clear(aerorig, tmp_path):
    assert "say whom to test" in aerorig("mutate").err
    wrong = aerorig("mutate", "--bench", bench(tmp_path), "--target", "client")
    assert (wrong.code, "own stack is not the client" in wrong.err) == (2, True)
