"""Finds the least flash and RAM in which the STM32 completes a mutual post-quantum handshake.

Each size is shown by a firmware that completes in it, and by one with 8 bytes less that stops.
"""

import argparse
import json
import ssl
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

from elftools.elf.elffile import ELFFile
from rich.console import Console
from rich.table import Table

from aerorig.analysis.result import HandshakeResult
from aerorig.bench.bench import Bench
from aerorig.bench.file import load_bench
from aerorig.core import shipped
from aerorig.events.log import EventLog
from aerorig.protocols.dtls.configuration import Configuration
from aerorig.protocols.dtls.profile import Profile
from aerorig.scenarios.handshake import Handshake

BUILD = Path(__file__).parents[1] / "target-agents" / "wolfssl" / "build"
ALGORITHMS = {
    1: ("ML-KEM-512", "ML-DSA-44"),
    3: ("ML-KEM-768", "ML-DSA-65"),
    5: ("ML-KEM-1024", "ML-DSA-87"),
}
STEP_BYTES = 8
"""The stack and the heap's blocks are aligned to this."""
AMPLE_STACK_BYTES = 8192


@dataclass(frozen=True)
class Footprint:
    level: int
    image_bytes: int
    credential_bytes: int
    """The root, certificate and key. The rig sends them, and a product keeps them in flash."""
    static_bytes: int
    """Data and bss, with the kit's buffer."""
    stack_bytes: int
    heap_bytes: int
    """With its headers and gaps, and wolfSSL's copies of the credentials."""
    with_less_stack: str
    with_less_heap: str

    @property
    def flash_bytes(self) -> int:
        return self.image_bytes + self.credential_bytes

    @property
    def ram_bytes(self) -> int:
        return self.static_bytes + self.stack_bytes + self.heap_bytes


class Firmware:
    """The smallest client of one level, linked with this much stack and heap."""

    def __init__(self, level: int, stack_bytes: int, heap_bytes: int, folder: Path) -> None:
        self._level = level
        self.image = folder / f"{level}-{stack_bytes}-{heap_bytes}.bin"
        sizes = map(str, (level, stack_bytes, heap_bytes))
        subprocess.run([BUILD, "stm32", self.image, *sizes], check=True)
        usual = (shipped.FIXTURES / "benches" / "qemu-stm32.toml").read_text()
        self.bench = self.image.with_suffix(".toml")
        self.bench.write_text(usual.replace("{share}/aerorig-agent-stm32.bin", self.image.name))
        self.credential_bytes = 0

    @property
    def static_bytes(self) -> int:
        with self.image.with_suffix(".elf").open("rb") as file:
            sections = ELFFile(file).iter_sections()
            at = {each.name: each["sh_addr"] for each in sections}
        return int(at[".heap"] - at[".data"])

    def shake_hands(self, seeds: range) -> list[HandshakeResult]:
        """Stop at the first that fails."""
        kex, cert = ALGORITHMS[self._level]
        profile, results = Profile(kex=kex, cert=cert, mutual=True), []
        with Bench(load_bench(str(self.bench))) as bench:
            link = bench.file.link.choose("packet", {})
            for seed in seeds:
                handshake = Handshake(bench, EventLog(), Configuration(link, profile, seed))
                results.append(handshake.measure())
                files = handshake.session.stage.plan.files("client")
                self.credential_bytes = sum(_der_bytes(files[n]) for n in ("ca", "cert", "key"))
                if not results[-1].ok:
                    break
        return results


def _der_bytes(pem: str) -> int:
    return len(ssl.PEM_cert_to_DER_cert(pem.replace("PRIVATE KEY", "CERTIFICATE")))


def _least(near_bytes: int, failure: Callable[[int], str | None]) -> tuple[int, str]:
    """Give the size that works, and what happens one step below it."""
    size = -(-near_bytes // STEP_BYTES) * STEP_BYTES
    while cause := failure(size):
        if "out of" not in cause:
            raise SystemExit(f"the handshake failed for another reason than memory: {cause}")
        size += STEP_BYTES
    while not (cause := failure(size - STEP_BYTES)):
        size -= STEP_BYTES
    return size, cause


def measure(level: int, seeds: range, folder: Path) -> Footprint:
    @cache
    def run(stack_bytes: int, heap_bytes: int) -> tuple[Firmware, list[HandshakeResult]]:
        firmware = Firmware(level, stack_bytes, heap_bytes, folder)
        return firmware, firmware.shake_hands(seeds)

    def failure(stack_bytes: int, heap_bytes: int) -> str | None:
        return run(stack_bytes, heap_bytes)[1][-1].error

    if cause := failure(AMPLE_STACK_BYTES, 0):
        raise SystemExit(f"level {level} fails even with all the RAM: {cause}")
    ample = run(AMPLE_STACK_BYTES, 0)[1]
    stack = max(each.client_peak_stack_bytes or 0 for each in ample)
    heap = max(each.client_peak_heap_bytes or 0 for each in ample)
    stack, less_stack = _least(stack, lambda size: failure(size, 0))
    heap, less_heap = _least(heap, lambda size: failure(stack, size))
    least = run(stack, heap)[0]
    sizes = (least.image.stat().st_size, least.credential_bytes, least.static_bytes)
    return Footprint(level, *sizes, stack, heap, less_stack, less_heap)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--level", type=int, choices=ALGORITHMS, action="append")
    parser.add_argument("--runs", type=int, default=5, help="seeds that must all complete")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    if options.runs < 1:
        parser.error("--runs must be 1 or more")

    found = []
    with tempfile.TemporaryDirectory() as scratch:
        for level in options.level or ALGORITHMS:
            Console(stderr=True).print(f"Measuring {' with '.join(ALGORITHMS[level])}")
            found.append(measure(level, range(1, options.runs + 1), Path(scratch)))
    if options.json:
        print(*(json.dumps(asdict(each)) for each in found), sep="\n")
        return
    table = Table("Bytes", *("\n".join(ALGORITHMS[each.level]) for each in found))
    for part in ("image", "credential", "flash", "static", "stack", "heap", "ram"):
        table.add_row(part, *(f"{getattr(each, f'{part}_bytes'):,}" for each in found))
    Console().print(table)
    for each in found:
        print(f"Level {each.level}, with {STEP_BYTES} bytes less stack: {each.with_less_stack}")
        print(f"Level {each.level}, with {STEP_BYTES} bytes less heap: {each.with_less_heap}")


if __name__ == "__main__":
    main()
