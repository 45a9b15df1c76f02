"""The PC's agent picks its vector code at run time, so each choice must give the known answers."""

import json
import platform
import shutil
import subprocess

import pytest

from aerorig.targets.local import PC_AGENT

QEMU = shutil.which("qemu-x86_64")
FOUR_WAY_KECCAK = ["ML-KEM-768", "Kyber512", "FrodoKEM-640-SHAKE", "P384_ML-DSA-65", "Dilithium2"]


@pytest.mark.long
@pytest.mark.skipif(not QEMU or platform.machine() != "x86_64", reason="needs qemu-x86_64")
@pytest.mark.parametrize("cpu", ["Haswell", "Nehalem"], ids=["no AVX-512", "no AVX"])
def test_known_answers_hold_on_an_older_cpu(cpu):
    names = [*FOUR_WAY_KECCAK, "Falcon-512"]
    requests = "".join(
        json.dumps({"v": 1, "id": number, "cmd": "known_answers", "algorithm": name}) + "\n"
        for number, name in enumerate(names)
    )
    replies = subprocess.check_output([QEMU, "-cpu", cpu, PC_AGENT], input=requests, text=True)

    for name, reply in zip(names, map(json.loads, replies.splitlines()), strict=True):
        assert reply["result"]["passed"], name
        assert reply["result"]["checks"], name
