"""The evidence names the stack's own file, or none: never a wrapper's."""

import hashlib
import shutil
from pathlib import Path

import pytest

import aerorig
from aerorig.bench.own_stack import StackSettings
from aerorig.suites.credit import target_objections
from aerorig.targets.local_host import LocalHost
from tests.protocols.dtls.own_stacks import S_CLIENT, write_bench

OPENSSL = Path(shutil.which("openssl"))


def sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


@pytest.fixture
def described(tmp_path):
    (tmp_path / "stack").write_bytes(b"\x7fELF the stack")
    (tmp_path / "libtls.so.3").write_bytes(b"\x7fELF a library")
    (tmp_path / "stack.py").write_text("#!/usr/bin/env python3\n")
    (tmp_path / "start").write_text('#!/usr/bin/env bash\nexec ./stack "$@"\n')

    def describe(command, **keys):
        stack = StackSettings(command=f"{command} {{port}}", **keys)
        return stack.describe_stack(LocalHost(tmp_path))

    return describe


@pytest.mark.parametrize(
    ("command", "file"),
    [
        ("./stack", "stack"),
        ("./stack --mode echo --provider ./libtls.so.3 --script ./start", "stack"),
        ("env A=1 B=/bin/true ./stack", "stack"),
        ("/usr/bin/env -u HOME -- A=1 ./stack", "stack"),
        ("env -i PATH=/opt/bin nice -n 5 ./stack", "stack"),
        ("timeout -s KILL 30 stdbuf -oL taskset -c 1 chrt -f 10 nohup ./stack", "stack"),
        ("env A=1 openssl s_client", OPENSSL),
        ("./stack.py", "stack.py"),
        ("env A=1 python3.11 -u stack.py", "stack.py"),
    ],
)
def test_the_program_is_found_behind_launchers(tmp_path, described, command, file):
    found = described(command)
    assert (found["program"], found["sha256"]) == (Path(file).name, sha256(tmp_path / file))


@pytest.mark.parametrize(
    ("command", "wrapper"),
    [
        ("env PATH=/opt/bin openssl s_client", "env"),
        ("env -i openssl s_client", "env"),
        ("env -C elsewhere ./stack", "env"),
        ("env -S './stack -v'", "env"),
        ("sh -c 'exec ./stack $0'", "sh"),
        ("env A=1 ./start", "start"),
        ("python3 -m stack", "python3"),
        ("java -cp . Stack", "java"),
        ("ssh unit-7 stack", "ssh"),
        ("valgrind openssl s_client", "valgrind"),
        ("some-sandbox --net ./stack", "some-sandbox"),
    ],
)
def test_in_doubt_no_hash_is_given_until_program_names_the_file(
    tmp_path, described, command, wrapper
):
    found = described(command)
    assert (found["program"], found["sha256"]) == (f"unknown behind {wrapper}", None)
    [objection] = target_objections({"client": found})
    assert "name its file as `program`" in objection
    assert described(command, program="./stack")["sha256"] == sha256(tmp_path / "stack")


def test_a_result_names_the_program_that_env_starts(tmp_path):
    client = {"command": f"env LC_ALL=C {S_CLIENT}", "dtls": "1.2"}
    with aerorig.open_bench(write_bench(tmp_path, client=client)) as bench:
        result = bench.handshake("packet")
    assert (result.error, result.client_sha256) == (None, sha256(OPENSSL))
