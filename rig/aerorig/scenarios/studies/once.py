"""The least stack and memory on which a program seals or opens one message, by the kernel's limits.

It is the method of Varner et al. 2025, so the figures are a whole program's, as theirs are.
"""

import bisect
import random
import resource
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from aerorig.core.errors import BenchError
from aerorig.protocols.sealed.suites import BASELINE
from aerorig.targets.board.models import BUILT

Limit = Literal["stack", "as"]
"""As `prlimit` names them. The second is the address space: code, data, heap and stack."""

EMPTY = "empty"
"""In the place of a suite: no cryptography."""
PAGE_BYTES = resource.getpagesize()

_MOST_BYTES: dict[Limit, int] = {"stack": 1 << 20, "as": 32 << 20}
_PATIENCE_S = 60


@dataclass(frozen=True)
class Job:
    """One operation, with its files in `folder`."""

    folder: Path
    command: tuple[str, ...]
    right_output: bytes

    def works_within(self, limit: Limit, size_bytes: int) -> bool:
        done = _run(["prlimit", "--core=0", f"--{limit}={size_bytes}", *self.command], self.folder)
        return (done.returncode, done.stdout) == (0, self.right_output)

    def least_bytes(self, limit: Limit, runs: int) -> int:
        """Give the least limit under which that many runs all work.

        The kernel starts the stack at a random place, so one run that works proves little.
        """
        sizes = range(PAGE_BYTES, _MOST_BYTES[limit] + 1, PAGE_BYTES)
        first = bisect.bisect_left(sizes, True, key=lambda size: self.works_within(limit, size))
        for size in sizes[first:]:
            if all(self.works_within(limit, size) for _ in range(runs)):
                return size
        raise BenchError(f"`{' '.join(self.command)}` fails even with --{limit}={sizes[-1]}")


def program(suite: str) -> Path:
    kind = {EMPTY: "empty", BASELINE: "classical"}.get(suite, "hybrid")
    path = BUILT / f"aerorig-once-{kind}"
    if not path.is_file():
        raise BenchError(f"there is no program at {path}; `make once-programs` builds it")
    return path


def prepare(suite: str, plaintext: bytes, seed: int, folder: Path) -> dict[str, Job]:
    """Make two key pairs and a sealed message in an empty folder, and give `seal` and `open`."""
    start, draws = (str(program(suite)), suite), random.Random(seed)

    def job(*arguments: str) -> Job:
        done = _run([*start, *arguments], folder)
        if done.returncode:
            reason = done.stderr.decode(errors="replace").strip()
            raise BenchError(f"{suite}'s `{arguments[0]}` failed: {reason}")
        return Job(folder, (*start, *arguments), done.stdout)

    for party in ("sender", "recipient"):
        (folder / "seed").write_bytes(draws.randbytes(32))
        (folder / party).write_bytes(job("setup", "seed").right_output)
        (folder / f"{party}.public").write_bytes(job("public", party).right_output)
    (folder / "seed").write_bytes(draws.randbytes(32))
    (folder / "plaintext").write_bytes(plaintext)
    sealing = job("seal", "sender", "recipient.public", "plaintext", "seed")
    (folder / "sealed").write_bytes(sealing.right_output)
    opening = job("open", "recipient", "sender.public", "sealed")
    if opening.right_output != plaintext:
        raise BenchError(f"a message of {suite} opened to another plaintext")
    return {"seal": sealing, "open": opening}


def _run(command: list[str], folder: Path) -> subprocess.CompletedProcess[bytes]:
    """The environment lies on the stack, so it is left empty."""
    try:
        return subprocess.run(command, cwd=folder, env={}, capture_output=True, timeout=_PATIENCE_S)
    except subprocess.TimeoutExpired:
        raise BenchError(f"`{' '.join(command)}` did not end in {_PATIENCE_S} s") from None
