"""wolfSSL with no operating system, on QEMU's STM32F405."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from elftools.elf.elffile import ELFFile

import aerorig
from tests.peers.test_matrices import table
from tests.wolfssl.benches import with_openssl

pytestmark = pytest.mark.emulated

ROOT = Path(__file__).parents[2]
MUTUAL = {"kex": "ML-KEM-512", "cert": "ML-DSA-44", "mutual": True}
REAL_SRAM = range(0x2000_0000, 0x2000_0000 + 128 * 1024 + 1)
"""With its end. ST's RM0090, section 2.3.1."""


def firmware(folder, stack_bytes, heap_bytes):
    """Give a bench whose client has only so much memory."""
    build = [ROOT / "target-agents/wolfssl/build", "stm32", folder / "small.bin", "all"]
    subprocess.run([*build, str(stack_bytes), str(heap_bytes)], check=True)
    usual = (ROOT / "fixtures/benches/qemu-stm32.toml").read_text()
    bench = folder / "small.toml"
    bench.write_text(usual.replace("{share}/aerorig-agent-stm32.bin", "small.bin"))
    return bench


def test_a_post_quantum_handshake_with_openssl_is_labelled_and_has_the_pcs_bytes(tmp_path):
    with aerorig.open_bench("qemu-stm32") as bench:
        result = bench.handshake("vhf", seed=1, **MUTUAL)
    with aerorig.open_bench(with_openssl(tmp_path, "client")) as bench:
        on_the_pc = bench.handshake("vhf", seed=1, **MUTUAL)

    assert (result.error, result.security_tier) == (None, "fully post-quantum")
    assert result.client_runs_on == "emulated"
    assert result.dtls_library == "wolfSSL 5.9.4 + OpenSSL 4.1.0"
    assert {"client_cpu_s", "total_s"} <= set(result.emulated_times)
    assert result.transcript_sha256 == on_the_pc.transcript_sha256


def test_the_firmware_keeps_to_the_ram_that_the_real_chip_has_there():
    with Path(sys.prefix, "share/aerorig/aerorig-agent-stm32.elf").open("rb") as file:
        sections = [each.header for each in ELFFile(file).iter_sections()]
    in_ram = [each for each in sections if each.sh_addr >= REAL_SRAM.start]

    assert len(in_ram) == 4
    assert all(each.sh_addr + each.sh_size in REAL_SRAM for each in in_ram)


@pytest.mark.parametrize(
    ("stack_bytes", "heap_bytes", "words"),
    [(1600, 0, "out of stack"), (8192, 32000, "out of heap")],
)
def test_too_little_memory_is_named_and_never_passes_for_a_refusal(
    aerorig, tmp_path, stack_bytes, heap_bytes, words
):
    bench = firmware(tmp_path, stack_bytes, heap_bytes)
    (tmp_path / "mine.robot").write_text(
        "*** Settings ***\nLibrary    aerorig.keywords.Aerorig\n*** Test Cases ***\nDoomed\n"
        "    Use Link    packet\n"
        "    Configure DTLS    kex=ML-KEM-512    cert=ML-DSA-44    mutual=true\n"
        "    Attempt Handshake\n    Handshake Should Have Failed\n"
    )
    done = aerorig("run", "mine.robot", "--bench", bench, "--json")

    assert done.code == 1
    assert done.lines[0]["verdict"] == "failed"
    assert words in done.lines[0]["message"]


@pytest.mark.long
def test_smoke_passes(aerorig):
    assert aerorig("run", "smoke", "--bench", "qemu-stm32").code == 0


@pytest.mark.long
def test_the_least_ram_is_what_the_docs_say():
    command = [sys.executable, ROOT / "ci/bench_stm32.py", "--json", "--runs", "2"]
    lines = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.splitlines()
    found = list(map(json.loads, lines))
    stated = {
        name: cells for name, *cells in table("The least flash and RAM", "reference/wolfssl.md")
    }

    for level, cell in zip(found, stated["**RAM**"], strict=True):
        ram_bytes = level["static_bytes"] + level["stack_bytes"] + level["heap_bytes"]
        assert ram_bytes == pytest.approx(int(cell.strip("*").replace(",", "")), rel=0.02)
        assert "out of stack" in level["with_less_stack"]
        assert "out of heap" in level["with_less_heap"]
