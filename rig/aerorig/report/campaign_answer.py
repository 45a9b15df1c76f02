"""Words what a campaign of handshakes has shown. Where there is doubt, it claims less."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from aerorig.analysis.labels import TIERS
from aerorig.analysis.statistics import runs_needed
from aerorig.core.ids import SIDES
from aerorig.report.campaign_rows import MEETING, Row, finding, strength, tier
from aerorig.report.pages import counted, listed, none_of

_NOMINAL_SHARE = 0.95


def answers(summary: Sequence[Row]) -> list[str]:
    """Give a sentence for each question that the campaign asks, with the main one first."""
    rows = [row for row in summary if not row["skipped"]]
    if not rows:
        return ["Nothing is shown, since every configuration was skipped."]
    sealing = [row for row in rows if row.get("sealed_suite")]
    claims = [*([_break_even(sealing)] if sealing else ()), _against_budgets(rows)]
    mishaps = list(_mishaps(rows, skipped=len(summary) - len(rows)))
    sentences = ("; ".join([_setting(rows) + claim, *mishaps]) for claim in claims)
    return [f"{each[0].upper()}{each[1:]}." for each in sentences]


def most_secure_that_meet(rows: Sequence[Row]) -> list[Row]:
    """Give all that tie. Time doesn't part them, since the runs may not tell which is faster."""
    meeting = [row for row in rows if finding(row) in MEETING]
    best = max(map(strength, meeting), default=None)
    return [row for row in meeting if strength(row) == best]


def is_emulated(rows: Sequence[Row]) -> bool:
    return "emulated" in _places(rows)


def _places(rows: Sequence[Row]) -> set[str]:
    return {row[f"{side}_runs_on"] for row in rows for side in SIDES} - {None}


def _setting(rows: Sequence[Row]) -> str:
    """It names the links, since `--only` may have left the hard ones out."""
    modes = {row["mode"] for row in rows} - {None}
    links = f"on {listed(dict.fromkeys(row['link'] for row in rows), 6)}, "
    if modes == {"radio"}:
        return f"with cabled radios {'and a PC for a board ' * ('local' in _places(rows))}{links}"
    if "radio" in modes:
        return f"partly in simulation {links}"
    return f"in simulation {links}" if modes else links


def _against_budgets(rows: Sequence[Row]) -> str:
    if all(row["refused"] for row in rows):
        return "no handshake was tried, since no configuration can work"
    if not any(row["completed"] for row in rows):
        return "no handshake completed"
    if is_emulated(rows):
        return "nothing is shown about the time budget, since the CPU times are emulated"
    if len(rows) == 1:
        return _of_one(rows[0])
    counts = Counter(map(finding, rows))
    if counts["missed"] == len(rows):
        even = ", even as a best case" if all(row["budget_best_case"] for row in rows) else ""
        return f"{_all(rows)} miss their time budget{even}"
    meeting = [row for row in rows if finding(row) in MEETING]
    rest = listed(_not_meeting(rows, "the budget" if meeting else "it"))
    if not meeting:
        return f"{none_of(len(rows))} is shown to meet its time budget: {rest}"
    some = f"{len(meeting):,} of {len(rows):,} configurations"
    verb = "meets its" if len(meeting) == 1 else "meet their"
    words = f"{some if rest else _all(rows)} {verb} {_limit_met(meeting)}"
    if limits := listed(_limits_of_success(meeting, rows)):
        words += f", but {limits}"
    return f"{words}; {rest}" if rest else words


def _all(rows: Sequence[Row]) -> str:
    return "both configurations" if len(rows) == 2 else f"all {len(rows):,} configurations"


def _of_one(row: Row) -> str:
    subject = "the one configuration"
    if finding(row) in MEETING:
        lacking = f", but without {hope}" if (hope := _unmet_hope([row])) else ""
        return f"{subject} meets its {_limit_met([row])}{lacking}"
    if finding(row) == "missed":
        return f"{subject} misses its time budget{', even as a best case' * _is_best(row)}"
    return f"{subject} is not shown to meet its time budget, since {_why_undecided(row)}"


def _is_best(row: Row) -> bool:
    return bool(row["budget_best_case"])


def _limit_met(meeting: Sequence[Row]) -> str:
    """A budget has two limits, and the one for nearly all handshakes takes far more runs."""
    size = _shared(meeting, "budget_nominal_s")
    unproved = [row for row in meeting if finding(row) != "met"]
    if not unproved:
        return f"time budget{size}"
    shares = sorted({row["budget_expiry_share"] for row in unproved})
    limit = f"limit{_shared(unproved, 'budget_expiry_s')} for "
    limit += " or ".join(f"{100 * share:g} %" for share in shares)
    whom = f" for {len(unproved):,} of them" if len(unproved) < len(meeting) else ""
    return f"time limit{size} for 95 % of handshakes (the {limit} is undecided{whom})"


def _shared(rows: Sequence[Row], column: str) -> str:
    limits_s = {row[column] for row in rows}
    return f" of {min(limits_s):g} s" if len(limits_s) == 1 else ""


def _limits_of_success(meeting: Sequence[Row], rows: Sequence[Row]) -> Iterator[str]:
    """A count alone would hide that what meets the budget is not what the reader hoped for."""
    served = {row["link"] for row in meeting}
    if links := [link for link in dict.fromkeys(r["link"] for r in rows) if link not in served]:
        yield f"none on {' or '.join(links)}"
    lacking: dict[str, list[str]] = {}
    for link in dict.fromkeys(row["link"] for row in meeting):
        if hope := _unmet_hope([row for row in rows if row["link"] == link]):
            lacking.setdefault(hope, []).append(link)
    for hope, links in lacking.items():
        yield f"none with {hope}" + (f" on {' or '.join(links)}" if len(served) > 1 else "")


def _unmet_hope(rows: Sequence[Row]) -> str | None:
    """Name the first of these that nothing within the budget offers. Each narrows the last."""
    offered = [row for row in rows if finding(row) in MEETING]
    hopes: dict[str, Callable[[Row], bool]] = {
        "post-quantum keys": lambda row: tier(row) >= TIERS.index("post-quantum keys"),
        "post-quantum keys in a first contact": lambda row: row["stage"] != "reconnection",
        "a fully post-quantum first contact": lambda row: tier(row) == len(TIERS) - 1,
        "a fully post-quantum first contact that gives nothing up": _gives_nothing_up,
    }
    for hope, holds in hopes.items():
        if not (offered := list(filter(holds, offered))):
            return hope
    return None


def _gives_nothing_up(row: Row) -> bool:
    flaws = row["gives_up"], row["security_weakness"], row["security_name_waived"]
    return bool(row["security_forward_secrecy"]) and not any(flaws)


def _not_meeting(rows: Sequence[Row], budget: str) -> Iterator[str]:
    counts = Counter(map(finding, rows))
    if count := counts["missed"]:
        yield f"{count:,} {'misses' if count == 1 else 'miss'} {budget}"
    if count := counts["never completed"]:
        yield f"{count:,} never completed"
    if count := counts["refused"]:
        yield f"{count:,} can't work at all"
    if count := counts["undecided"]:
        reasons = dict.fromkeys(_why_undecided(row) for row in rows if finding(row) == "undecided")
        why = ", or since ".join(reasons)
        yield f"{count:,} {'is' if count == 1 else 'are'} undecided, since {why}"


def _why_undecided(row: Row) -> str:
    if _is_best(row):
        return "a best case can only prove a miss"
    if row["untimed"]:
        return "runs were not timed"
    if row["runs"] < (needed := runs_needed(_NOMINAL_SHARE)):
        return f"it takes {needed} runs to show a pass"
    return "too many runs were slow or failed"


def _break_even(rows: Sequence[Row]) -> str:
    counts = [row["break_even_messages"] for row in rows]
    finite = [count for count in counts if count is not None and count < math.inf]
    session, sealing = "a DTLS session", "less air time than sealing each message"
    if finite:
        span = " to ".join(dict.fromkeys(f"{count:,.0f}" for count in (min(finite), max(finite))))
        words = f"{session} takes {sealing} once it has carried {span} message{'s' * (span != '1')}"
        words += " (by extrapolation)" * any(row["break_even_extrapolated"] for row in rows)
        if len(finite) < len(rows):
            words += f" in {len(finite):,} of {len(rows):,} configurations"
        if never := counts.count(math.inf):
            words += f", and never in {never:,}"
    elif math.inf in counts:
        words = f"{session} never takes {sealing}"
    else:
        return f"no run could compare {session} with sealed messages"
    if spoilt := sum(row["runs"] - row["break_even_runs"] for row in rows):
        words += f", leaving out {counted(spoilt, 'run')} that could not be compared"
    return words


def _mishaps(rows: Sequence[Row], skipped: int) -> Iterator[str]:
    runs, completed, faults = (
        sum(row[name] for row in rows if not row["refused"])
        for name in ("runs", "completed", "bench_faults")
    )
    if 0 < completed < runs:
        yield f"{runs - completed:,} of {runs:,} handshakes failed"
    if faults:
        yield f"a board hung or crashed in {counted(faults, 'run')}"
    if skipped:
        yield f"{counted(skipped, 'more configuration')} could not be run"
