"""`--portable` against QEMU's own record of every instruction that the agent runs."""

import json
import platform
import re
import subprocess

import pytest

from aerorig.scenarios.studies.farooq2023 import portable_agent
from aerorig.targets.local import PC_AGENT

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="it is for x86-64 alone")

EXTENSION = re.compile(r"%[yz]mm|\s(v?aes|v?pclmul|sha256|v?pshufb|mulx|ad[co]x)\w*\s")
# These choose their own code, and are no part of an algorithm: the C library's strings, the
# requests' text and the agent's random stream.
BYSTANDERS = re.compile(r"^__(str|stp|mem|wcs|rawmem)|rand_chacha|memchr")


def trace(tmp_path, algorithm, *arguments, **environment):
    """Gives the functions that used an extension, and whether the known answers came out."""
    request = json.dumps({"v": 1, "id": 1, "cmd": "known_answers", "algorithm": algorithm})
    log = tmp_path / "instructions"
    emulator = ["qemu-x86_64", "-cpu", "max", "-d", "in_asm", "-D", log]
    done = subprocess.run(
        [*emulator, PC_AGENT, *arguments], input=request, env=environment, text=True, stdout=-1
    )
    blocks = (block.partition("\n") for block in log.read_text().split("IN: ")[1:])
    functions = {name for name, _, code in blocks if EXTENSION.search(code)}
    passed = json.loads(done.stdout)["result"]["passed"]
    return {name for name in functions if not BYSTANDERS.search(name)}, passed


@pytest.mark.parametrize(
    ("algorithm", "usual_code"),
    [
        ("BIKE-L1", ["bike_l1", "Keccak"]),
        ("P256_FrodoKEM-640-AES", ["aes128", "ecp_nistz256"]),
        pytest.param("ML-KEM-768", ["MLKEM"], marks=pytest.mark.long),
        pytest.param("ML-DSA-44", ["dilithium|ml_dsa"], marks=pytest.mark.long),
        pytest.param("Falcon-512", ["FALCON512_AVX2"], marks=pytest.mark.long),
        pytest.param("Classic-McEliece-348864f", ["MCELIECE348864F_AVX2"], marks=pytest.mark.long),
    ],
)
def test_portable_code_uses_no_extension_and_gives_the_same_answers(
    tmp_path, algorithm, usual_code
):
    functions, passed = trace(tmp_path, algorithm)

    assert passed
    assert all(re.search(name, " ".join(functions)) for name in usual_code), functions
    # Given the variable, the agent doesn't start itself again, which would leave the emulator.
    assert trace(tmp_path, algorithm, "--portable", OPENSSL_ia32cap="0") == (set(), True)


def test_the_agent_turns_openssl_s_extensions_off_by_itself(bench):
    def features(agent):
        hello = json.loads(agent.transport.exchange(b'{"v":1,"id":0,"cmd":"hello"}', 60))["result"]
        words = re.search(r"ia32cap=(\S+)", hello["openssl_cpu"])[1].split(":")
        return hello["portable"], sum(int(word, 16).bit_count() for word in words)

    with portable_agent() as portable:
        assert features(portable) == (True, 1)  # OpenSSL sets one bit to say that it has looked.
    is_portable, count = features(bench.certificate_agent)
    assert (is_portable, count > 10) == (False, True)
