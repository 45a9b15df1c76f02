"""Words what a target said of itself, for the reports and the check-up."""

from collections.abc import Mapping
from typing import Any

Target = Mapping[str, Any]


def machine_words(target: Target) -> str:
    """Name a board's or an emulator's CPU and kernel. For the rig's PC it gives nothing."""
    clock_mhz, governor = target.get("clock_mhz"), target.get("governor")
    facts = (
        target.get("hardware"),
        target.get("cpu"),
        clock_mhz and f"{clock_mhz:,.0f} MHz",
        governor and f"{governor} governor",
        target.get("kernel"),
        target.get("emulator"),
    )
    return ", ".join(filter(None, facts))


def hash_words(target: Target) -> str:
    """Give the program's hash, and say whether the board itself computed that."""
    sha256, function = target.get("sha256"), target.get("hash_read_back")
    words = [f"SHA-256 {sha256[:12]}…"] if sha256 else []
    if function == "sha256":
        words.append("read back from the target")
    elif function:
        words.append(f"read back as {function.upper()} {target['digest_read_back'][:12]}…")
    return ", ".join(words) or "hash unknown"
