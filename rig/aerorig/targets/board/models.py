"""The boards that there is an agent for."""

import platform
import sysconfig
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from aerorig.targets.local import PC_AGENT

BoardName = Literal["p2020", "pi2", "pi4", "pc"]

BUILT = Path(sysconfig.get_path("data")) / "share" / "aerorig"


@dataclass(frozen=True)
class Model:
    agent: Path
    build_command: str
    machines: tuple[str, ...]
    """What `uname -m` says where the agent can run."""
    emulator: tuple[str, ...] = ()
    timing_note: str | None = None


MODELS: dict[BoardName, Model] = {
    "p2020": Model(
        BUILT / "aerorig-agent-p2020",
        "make agent-p2020",
        ("ppc", "ppc64"),
        ("qemu-ppc", "-cpu", "e500v2"),
        "the P2020's agent has no assembly code, and does floating point in software, which slows "
        "Falcon's key generation and signing",
    ),
    "pi2": Model(
        BUILT / "aerorig-agent-pi2",
        "make agent-pi2",
        ("armv7l", "armv8l", "aarch64"),
        ("qemu-arm", "-cpu", "cortex-a7"),
    ),
    "pi4": Model(
        BUILT / "aerorig-agent-pi4",
        "make agent-pi4",
        ("aarch64",),
        ("qemu-aarch64", "-cpu", "cortex-a72"),
    ),
    "pc": Model(PC_AGENT, "make setup", (platform.machine(),)),
}
