"""Extends a limit to the like handshakes before the latest, as those of a `FOR` loop are."""

import itertools
import math
from typing import Literal

from aerorig.analysis.checks import parties_of
from aerorig.keywords.context import Context
from aerorig.keywords.scope import Outcome

TIME_TO_ITS_END = "The time to the end"


def hold_to(
    context: Context,
    figure: str,
    relation: Literal["at most", "at least"],
    limit: float,
    unit: str | None,
) -> None:
    """Check the worst of those that had no such limit of their own."""
    *earlier, latest = context.scope.outcomes
    kind, sign = (figure, relation), 1 if relation == "at most" else -1

    def is_due(each: Outcome) -> bool:
        return bool(latest.set_up) and each.set_up == latest.set_up and kind not in each.limited

    def value_of(each: Outcome) -> float | None:
        return each.ended_s if figure == TIME_TO_ITS_END else getattr(each.result.shown, figure)

    def excess(each: Outcome) -> float:
        return math.inf if (value := value_of(each)) is None else sign * (value - limit)

    like = list(itertools.takewhile(is_due, reversed(earlier)))
    latest.limited |= {kind}
    if like:
        worst = max(like, key=excess)
        name = f"{figure} of handshake {worst.number} (the worst of {len(like)} like it before)"
        of = None if figure == TIME_TO_ITS_END else parties_of(figure)
        context.check(name, value_of(worst), relation, limit, excess(worst) <= 0, unit, of=of)
