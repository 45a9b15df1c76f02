"""What one application, or the link, can and can't do to the partition and to the others."""

import subprocess
import tomllib
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings, strategies as st

from aerorig.core.errors import BenchError
from aerorig.protocols.sealed.linkage import signs_of_cryptography
from aerorig.protocols.sealed.suites import SUITES
from tests.protocols.sealed.ports import NOTHING, REFUSED, SETUP, UNAVAILABLE, Ports, request

LOCK = Path(__file__).parents[3] / "target-agents" / "Cargo.lock"
HARMLESS = {
    *("aerorig-applications", "aerorig-ports", "libc", "hex"),
    *("serde", "serde_core", "serde_derive", "proc-macro2", "quote", "syn", "unicode-ident"),
    *("serde_json", "itoa", "memchr", "zmij"),
}


def test_the_applications_depend_on_no_crate_that_could_hold_cryptography():
    needs = {}
    for package in tomllib.loads(LOCK.read_text())["package"]:
        names = (each.split()[0] for each in package.get("dependencies", []))
        needs.setdefault(package["name"], set()).update(names)

    def closure(name):
        return {name}.union(*map(closure, needs[name]))

    assert closure("aerorig-applications") <= HARMLESS
    assert {"hpke", "aerorig-liboqs"} <= closure("aerorig-partition")


def test_the_search_for_cryptography_finds_it_where_it_is(supervisor):
    found = {role: signs_of_cryptography(file) for role, file in supervisor.files.items()}

    assert found["sender"] == found["receiver"] == []
    assert {"SHA-256", "SHA-512", "Keccak", "ChaCha20", "AES", "ML-DSA"} <= set(found["partition"])
    assert "shared libraries" in signs_of_cryptography(Path("/bin/sh"))[-1]


@pytest.mark.parametrize("suite", SUITES)
def test_no_request_disturbs_another_application(supervisor, suite):
    ports = Ports(supervisor, suite)
    key, rogue = ports.setup(0), ports.setup(1)
    sealed = ports.seal(key, b"WILCO")
    sound = st.sampled_from([request(2, rogue, b"x"), request(3, key, sealed)])
    spliced = st.builds(
        lambda whole, at, new, cut: whole[:at] + new + whole[at + cut :],
        *(sound, st.integers(0, len(sealed) + len(key)), st.binary(), st.integers(0, 40)),
    )

    @settings(max_examples=100, deadline=None, suppress_health_check=list(HealthCheck))
    @given(st.binary() | spliced)
    def fuzz(message):
        status, data = ports.call(message, port=1)
        assert status != UNAVAILABLE
        assert data != b"WILCO"

    fuzz()
    assert ports.setup(0) == key
    assert ports.open(key, sealed) == b"WILCO"


@pytest.mark.parametrize("suite", SUITES)
def test_neither_work_nor_rejections_leak_heap(supervisor, suite):
    """With 400 kB for X448 and 100 kB for the rest, a leak of 200 bytes a call would end it."""
    ports = Ports(supervisor, suite, heap_bytes=400_000 if "448" in suite else 100_000)
    key = ports.setup()
    weak = bytes(SUITES[suite].classical_bytes) + key[SUITES[suite].classical_bytes :]
    sealed = ports.seal(key, b"WILCO")

    for _ in range(200):
        assert ports.call(request(3, weak, sealed))[0] == NOTHING
        assert ports.call(request(2, weak, b""))[0] == REFUSED
    assert supervisor.exercise(70, 200).completed


def test_a_ninth_application_is_refused(supervisor):
    assert Ports(supervisor, "X25519").call(SETUP, port=8)[0] == REFUSED
    with pytest.raises(BenchError, match="at most 8"):
        supervisor.boot(["sender"] * 9)


def test_a_lack_of_memory_is_never_taken_for_a_message_that_does_not_open(supervisor):
    ports = Ports(supervisor, "X448MLKEM1024MLDSA")
    key = ports.setup()
    message = request(3, key, ports.seal(key, b"WILCO"))
    outcomes = set()

    for heap_bytes in range(20_000, 420_000, 5_000):
        ports = Ports(supervisor, "X448MLKEM1024MLDSA", heap_bytes=heap_bytes)
        ports.call(SETUP)
        outcomes.add((ports.call(message), supervisor.unload().ending))

    assert outcomes == {((UNAVAILABLE, b""), "out of memory"), ((0, b"WILCO"), "closed")}


def test_every_process_ends_with_the_supervisor(bench):
    supervisor = bench.targets.supervisor("a supervisor", "client")
    Ports(supervisor, "X25519")
    partition = supervisor.status().partition.pid
    supervisor.boot(["sender", "receiver"])
    limits = {"heap_bytes": 1 << 20, "stack_bytes": 1 << 18, "time_limit_s": 30}
    pids = [partition, supervisor.load(1, suite="X25519", mode="base", **limits).pid]
    pids += (each.pid for each in supervisor.status().applications)
    supervisor.signal("STOP")
    supervisor.close()

    assert [pid for pid in pids if Path(f"/proc/{pid}").exists()] == []


@pytest.mark.parametrize(
    ("role", "arguments", "words"),
    [
        ("partition", [], "usage"),
        ("partition", ["X25519", "auth", "65536", "65536"], "started by aerorig-supervisor"),
        ("sender", [], "started by aerorig-supervisor"),
    ],
)
def test_a_program_that_is_started_by_hand_says_so(supervisor, role, arguments, words):
    done = subprocess.run([supervisor.files[role], *arguments], input=b"", capture_output=True)

    assert done.returncode in (1, 2)
    assert words in done.stderr.decode()
