"""`aerorig compare`"""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from aerorig.cli import common
from aerorig.core.errors import UsageError
from aerorig.evidence.changes import Change


def compare(
    old: Annotated[Path, typer.Argument(help="The earlier bundle, or campaign.")],
    new: Annotated[Path, typer.Argument(help="The later bundle, or campaign.")],
    tolerance: Annotated[
        float, typer.Option(min=0, metavar="PERCENT", help="How far a time or a size may grow.")
    ] = 5,
    as_json: common.JsonOption = False,
) -> None:
    """List what changed between two runs. Exit with 1 on a regression, or if there may be one."""
    if not tolerance < float("inf"):
        raise typer.BadParameter("give a number", param_hint="--tolerance")
    changes, judged = _changes(old, new, tolerance / 100)
    for change in changes:
        if as_json:
            common.print_json(asdict(change))
        else:
            print(f"{_heading(change):<14}{change.text}")
    regressions = sum(change.regression for change in changes)
    inconclusive = sum(change.inconclusive for change in changes)
    if not as_json and (regressions or inconclusive):
        counts = {"Regressions": regressions, "Inconclusive": inconclusive}
        print(*(f"{name}: {count}." for name, count in counts.items() if count))
    elif not as_json:
        print(f"No regression was found{judged}.")
    raise typer.Exit(int(regressions + inconclusive > 0))


def _changes(old: Path, new: Path, tolerance: float) -> tuple[list[Change], str]:
    """Give the changes, and words for how much was judged if that is not everything."""
    from aerorig.campaigns import changes as campaigns
    from aerorig.campaigns.folder import MANIFEST_NAME
    from aerorig.evidence import compare as bundles
    from aerorig.evidence.bundle import check_hashes

    for folder in (old, new):
        check_hashes(folder)
    kinds = {(folder / MANIFEST_NAME).exists() for folder in (old, new)}
    if len(kinds) > 1:
        raise UsageError("one is a campaign and the other a bundle; give two of a kind")
    if kinds == {True}:
        first, second = map(campaigns.read_campaign, (old, new))
        changes = campaigns.compare_campaigns(first, second, tolerance)
        judged, total = sum(each.completed > 0 for each in first.samples), len(first.samples)
        what = "configurations that completed a handshake before"
    else:
        before, after = map(bundles.read_bundle, (old, new))
        changes = bundles.compare(before, after, tolerance)
        judged = len(bundles.judged_in_both(before.results, after.results))
        total = sum(test.selected for test in after.results.tests)
        what = "tests that were judged in both runs"
    return changes, f" in the {judged} of {total} {what}" if judged < total else ""


def _heading(change: Change) -> str:
    if change.regression:
        return "REGRESSION"
    return "INCONCLUSIVE" if change.inconclusive else change.kind
