"""Words what a campaign of airspaces has shown. Where there is doubt, it claims less."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from aerorig.report.airspace.words import seconds
from aerorig.report.campaign_rows import Row
from aerorig.report.pages import counted, listed, none_of


def answer(rows: Sequence[Row], capacities: Sequence[Row], recoveries: Sequence[Row]) -> str:
    """Each row has its `name`, which says if it is a best case."""
    if not any(row["completed"] for row in rows):
        return "Nothing is shown, since no run completed."
    claims = [_capacities(capacities) if capacities else _findings(rows)]
    if recoveries:
        span = _span(recoveries, lambda row: (row["recovery_s"],), _recovery)
        sizes = sorted({row["aircraft"] for row in recoveries})
        whose = " to ".join(dict.fromkeys(f"{size:,}" for size in (sizes[0], sizes[-1])))
        claims.append(f"the median time for {whose} aircraft to recover from a restart is {span}")
    return f"In simulation, {'; '.join([*claims, *_mishaps(rows)])}."


def _span(
    rows: Sequence[Row], size: Callable[[Row], tuple[float, ...]], words: Callable[[Row], str]
) -> str:
    """Give the least and the greatest. Rows that tie in the first figure get the least's words."""
    ordered, ends = sorted(rows, key=size), []
    for value in dict.fromkeys((size(ordered[0])[0], size(ordered[-1])[0])):
        tied = [row for row in rows if size(row)[0] == value]
        ends.append(f"{words(min(tied, key=size))} with {listed((r['name'] for r in tied), 3)}")
    return ends[0] if len(ends) == 1 else f"between {ends[0]} and {ends[1]}"


def _capacities(rows: Sequence[Row]) -> str:
    estimated = [row for row in rows if _aircraft(row) is not None]
    if not estimated:
        return "the runs are too few to tell how many aircraft keep within the time budgets"
    span = _span(estimated, lambda row: (_aircraft(row) or 0, _lower_bound(row)), _capacity)
    unjudged = dict.fromkeys(name for row in estimated for name in row["unjudged_budgets"])
    which = "the time budgets that could be judged" if unjudged else "every time budget"
    words = f"the number of aircraft that keep within {which} is {span}"
    if unjudged:
        words += f"; the runs are too few to judge {listed(unjudged)}"
    if rest := len(rows) - len(estimated):
        words += f"; for {counted(rest, 'other configuration')} the runs are too few to tell"
    return words


def _aircraft(row: Row) -> float | None:
    """Give a number to sort by. More than were run can be claimed only with a lower bound."""
    if row["standing"] == "below the range":
        return float(row["fewest_aircraft"] - 0.5)
    value = row["capacity_low"] if row["standing"] == "above the range" else row["capacity"]
    return None if value is None else float(value)


def _lower_bound(row: Row) -> int:
    """A best case can prove none."""
    return 0 if row["best_case"] else row["capacity_low"] or 0


def _capacity(row: Row) -> str:
    if row["standing"] == "below the range":
        return f"an estimate of under {row['fewest_aircraft']:,} (by {row['budget']})"
    low = _lower_bound(row)
    if row["standing"] == "above the range":
        return f"{'at least' if low else 'perhaps'} {row['capacity_low']:,}"
    bound = f"at least {low:,}" if low else "no lower bound"
    return f"about {row['capacity']:,} ({bound}; by {row['budget']})"


def _recovery(row: Row) -> str:
    return "longer than the run" if row["recovery_s"] == math.inf else seconds(row["recovery_s"])


def _findings(rows: Sequence[Row]) -> str:
    if not any(row["transactions"] for row in rows):
        return "no transaction was held to a time budget"
    counts = Counter(row["finding"] for row in rows)
    if len(rows) == 1:
        verbs = {"met": "meets", "missed": "misses", "undecided": "is not shown to meet"}
        return f"{rows[0]['name']} {verbs[rows[0]['finding']]} its time budgets"
    rest = []
    if count := counts["missed"]:
        rest.append(f"{count:,} {'misses' if count == 1 else 'miss'} one")
    if count := counts["undecided"]:
        rest.append(f"{count:,} {'is' if count == 1 else 'are'} undecided")
    if not counts["met"]:
        return f"{none_of(len(rows))} is shown to meet its time budgets: {listed(rest)}"
    verb = "meets its" if counts["met"] == 1 else "meet their"
    words = f"{counts['met']:,} of {len(rows):,} configurations {verb} time budgets"
    named = listed((row["name"] for row in rows if row["finding"] == "met"), 3)
    return f"{words} ({named})" + (f", while {listed(rest)}" if rest else "")


def _mishaps(rows: Sequence[Row]) -> Iterator[str]:
    runs, completed, unserved = (
        sum(row[name] for row in rows) for name in ("runs", "completed", "flights_without_link")
    )
    if completed < runs:
        yield f"{runs - completed:,} of {runs:,} runs failed and are left out of the figures"
    if unserved:
        yield f"the figures lack the traffic of {counted(unserved, 'flight')} that never had a link"
