"""Turns a comparison into the event of a check."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from aerorig.events import Checked
from aerorig.events.of_suites import FINDS_NOTHING
from aerorig.events.plan import Party

Parties = Party | Sequence[Party] | None
"""Whose behaviour a check is of. None leaves that to whoever holds it."""

_MARGIN_SIGNS = {"at most": 1, "at least": -1}


class Judge(ABC):
    @abstractmethod
    def hold(self, check: Checked) -> None:
        """Record it, and raise `CheckFailedError` unless it passed."""

    def check(
        self,
        name: str,
        value: Any,
        relation: str,
        limit: Any,
        passed: bool,
        unit: str | None = None,
        margin: float | None = None,
        *,
        of: Parties = None,
    ) -> None:
        if relation in _MARGIN_SIGNS and value is not None:
            margin = round(_MARGIN_SIGNS[relation] * (limit - value), 9) + 0
        made = Checked(
            name=name, value=value, unit=unit, relation=relation, limit=limit, passed=passed
        )
        made.margin, made.judges = margin, [of] if isinstance(of, str) else list(of or ())
        self.hold(made)

    def equal(
        self, name: str, seen: Any, wanted: Any, of: Parties = None, unit: str | None = None
    ) -> None:
        self.check(name, seen, "equal to", wanted, seen == wanted, unit, of=of)

    def rule_out(self, name: str, finding: str | None, of: Parties = None) -> None:
        """A `finding` says what was done wrong, and is the whole of the failure's message."""
        self.check(name, finding or "sound", FINDS_NOTHING, "any finding", not finding, of=of)

    def some(self, name: str, count: int, of: Parties = None) -> None:
        self.check(name, count, "at least", 1, count >= 1, of=of)
