"""Names and orders a campaign's configurations for its report."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from aerorig.analysis.labels import TIERS

Row = dict[str, Any]

AXIS_PREFIX = "set_"
"""Keeps a column of what was asked for apart from the result's column of what happened."""

_SELF_EXPLAINING = ("link", "profile", "kex", "cert", "channel", "equipment", "conditions")
MEETING = ("met", "met for 95 %")
FINDINGS = (*MEETING, "undecided", "missed", "never completed", "refused")


def axes_of(row: Row) -> dict[str, Any]:
    return {
        name.removeprefix(AXIS_PREFIX): value
        for name, value in row.items()
        if name.startswith(AXIS_PREFIX) and value is not None
    }


def varying(rows: Sequence[Row]) -> list[str]:
    """Give the axes in which these rows differ."""
    names = dict.fromkeys(name for row in rows for name in axes_of(row))
    return [n for n in names if len({repr(row[AXIS_PREFIX + n]) for row in rows}) > 1]


def describe(row: Row, names: Iterable[str]) -> str:
    axes = axes_of(row)
    return ", ".join(
        str(axes[name]) if name in _SELF_EXPLAINING else f"{name} {str(axes[name]).lower()}"
        for name in names
        if name in axes
    )


def name_configurations(summary: Sequence[Row]) -> list[Row]:
    """Name each by its label, and by what sets it apart from the others on its link so labelled."""
    groups: dict[tuple[str, str], list[Row]] = {}
    for row in summary:
        groups.setdefault((row["link"], row["label"]), []).append(row)
    differences = {key: varying(rows) for key, rows in groups.items()}

    def name(row: Row) -> str:
        words = (row["label"], describe(row, differences[row["link"], row["label"]]))
        return ": ".join(filter(None, words)) or describe(row, axes_of(row))

    return [row | {"name": name(row)} for row in summary]


def finding(row: Row) -> str:
    """Sum up the budget's two limits. To miss either is to miss the budget."""
    nominal, expiry = row["budget_nominal"], row["budget_expiry"]
    if not row["completed"]:
        return "refused" if row["refused"] else "never completed"
    if "missed" in (nominal, expiry):
        return "missed"
    if nominal == "met":
        return "met" if expiry == "met" else "met for 95 %"
    return "undecided"


def tier(row: Row) -> int:
    return TIERS.index(row["security_tier"]) if row["security_tier"] else -1


def strength(row: Row) -> tuple[bool, bool, int, int]:
    """The more secure configuration gives the greater value."""
    is_sound = not (row["security_weakness"] or row["security_name_waived"])
    return is_sound, bool(row["security_forward_secrecy"]), tier(row), row["security_level"] or 0


def ranked(rows: Sequence[Row]) -> list[Row]:
    """Put those that meet their budget first, then the more secure, then the faster."""

    def place(row: Row) -> tuple[float, ...]:
        found = FINDINGS.index(finding(row))
        return max(found, len(MEETING) - 1), *(-n for n in strength(row)), typical_s(row, "wait")

    return sorted(rows, key=place)


def typical_s(row: Row, time: str = "total") -> float:
    """Give the median, or else the mean, which a failed or untimed run makes infinite."""
    if row[f"{time}_median_s"] is not None:
        return float(row[f"{time}_median_s"])
    all_timed = row["completed"] == row["runs"] and not row["untimed"]
    return float(row[f"mean_{time}_s"]) if all_timed else math.inf


def seconds(value: float | None) -> str:
    if value is None:
        return "–"
    if value == math.inf:
        return "failed"
    return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2 if value >= 0.1 else 4}f}"


def span_of_waits(rows: Sequence[Row]) -> str:
    """Give the least and the greatest typical wait. One that failed counts as the greatest."""
    waits_s = [typical_s(row, "wait") for row in rows if not (row["untimed"] or row["refused"])]
    ends_s = (min(waits_s), max(waits_s)) if waits_s else (None,)
    return " to ".join(dict.fromkeys(map(seconds, ends_s)))
