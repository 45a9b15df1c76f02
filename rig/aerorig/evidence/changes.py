"""One line of a comparison."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Change:
    kind: str
    text: str
    regression: bool = False
    inconclusive: bool = False
    """It may be a regression, and the two runs don't hold enough to tell."""


def setting_changes(old: Mapping[str, Any], new: Mapping[str, Any]) -> Iterator[Change]:
    for name in {**old, **new}:
        was, now = old.get(name, "none"), new.get(name, "none")
        if was != now:
            yield Change("configuration", f"{name}: {was} → {now}")
