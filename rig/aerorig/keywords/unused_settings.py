"""Keeps a later step from discarding settings that no handshake or check has used."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from aerorig.core.errors import UsageError
from aerorig.core.settings import Settings


@dataclass(frozen=True)
class Unused:
    """The keys that steps have set since then. The report's procedure lists them as if in force."""

    link: frozenset[str] = frozenset()
    profile: frozenset[str] = frozenset()

    def with_profile(self, settings: Mapping[str, Any]) -> Self:
        given = {key for key, value in settings.items() if value is not None}
        return replace(self, profile=self.profile | given)


def refuse_to_discard(keyword: str, keys: Iterable[str], old: Settings, new: Settings) -> None:
    """A key such as `mtu` stands for other fields, so it is taken to be lost."""
    before, after = dict(old), dict(new)
    if lost := sorted(key for key in keys if key not in before or before[key] != after[key]):
        raise UsageError(
            f"`{keyword}` would discard {', '.join(lost)}, which an earlier step set and no "
            "handshake has used; give the values that you want in this step"
        )
