"""What the command and the report both say of an airspace."""

import math
from collections.abc import Iterator

from aerorig.analysis.airspace.result import AirspaceResult


def seconds(value: float | None) -> str:
    if value is None:
        return "–"
    if value == math.inf:
        return "never"
    return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f}\N{NO-BREAK SPACE}s"


def security(result: AirspaceResult) -> str:
    if result.dtls is None:
        return "no security"
    certificates = f"{result.cert}{' on both sides' if result.mutual else ''}"
    again = {"resume": ", resuming", "carry-on": ", carrying sessions on"}
    return (
        f"DTLS {result.dtls}, {result.kex} and {certificates if result.cert else 'a shared key'}"
        + again.get(result.reconnect or "", "")
    )


def findings(result: AirspaceResult) -> Iterator[tuple[bool, str]]:
    """Give what this run shows of each budget, and whether that is bad."""
    for each in result.budgets.values():
        if not each.transactions:
            yield False, f"{each.title}: no transaction began."
            continue
        standing = "not judged" if result.flights_without_link else "not exceeded"
        words = (
            f"{each.title}: {'exceeded' if each.is_exceeded else standing} in this run. "
            f"Of {each.transactions:,} transactions, {each.late / each.transactions:.1%} took over "
            f"{each.nominal_s:g} s (5% may), and {each.missed / each.transactions:.1%} over "
            f"{each.expiry_s:g} s ({100 * (1 - each.expiry_share):.3g}% may)."
        )
        yield each.is_exceeded, words
    if count := result.flights_without_link:
        yield True, f"{count:,} of the flights never had a link, so their traffic is missing."
    if result.best_case:
        yield False, f"This is a best case, since {' and '.join(result.best_case)} is eased."
