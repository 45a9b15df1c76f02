"""`aerorig compare`"""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from aerorig.cli import common


def compare(
    old: Annotated[Path, typer.Argument(help="The earlier bundle.")],
    new: Annotated[Path, typer.Argument(help="The later one.")],
    tolerance: Annotated[
        float, typer.Option(min=0, metavar="PERCENT", help="How far a time or a size may grow.")
    ] = 5,
    as_json: common.JsonOption = False,
) -> None:
    """List what changed between two runs, and exit with 1 on a regression."""
    from aerorig.evidence import compare as comparing
    from aerorig.evidence.bundle import verified_results

    if not tolerance < float("inf"):
        raise typer.BadParameter("give a number", param_hint="--tolerance")
    changes = comparing.compare(verified_results(old), verified_results(new), tolerance / 100)
    regressions = sum(change.regression for change in changes)
    for change in changes:
        if as_json:
            common.print_json(asdict(change))
        else:
            print(f"{'REGRESSION' if change.regression else change.kind:<14}{change.text}")
    if not as_json:
        print(f"Regressions: {regressions}." if regressions else "No regression was found.")
    raise typer.Exit(int(regressions > 0))
