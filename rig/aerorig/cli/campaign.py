"""`aerorig campaign`"""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from aerorig.cli import common
from aerorig.core.errors import BenchError
from aerorig.core.settings import assignments


def campaign(
    name: Annotated[
        str, typer.Argument(metavar="NAME|FILE", help="A shipped campaign, or a file.")
    ],
    out: Annotated[
        Path | None, Option(metavar="DIR", help="A new folder, or an unfinished campaign's.")
    ] = None,
    runs: Annotated[
        int | None, Option(help="Runs of each configuration [default: the file's].")
    ] = None,
    only: Annotated[
        list[str] | None, Option(metavar="KEY=VALUE", help="Keep such configurations. Repeatable.")
    ] = None,
    equipment: Annotated[
        str | None, Option(metavar="deployed|ideal", help="For every configuration.")
    ] = None,
    conditions: Annotated[
        str | None, Option(metavar="quiet|operational", help="For every configuration.")
    ] = None,
    workers: Annotated[
        int | None,
        Option(min=1, help="How many processes [default: one a core, or for TLS up to 16]."),
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
    ] = None,
    sign_key: common.SignKeyOption = None,
    bench: common.BenchOption = None,
    require_hardware: common.RequireHardwareOption = False,
    seed: common.SeedOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """Run a matrix of configurations many times, into runs.csv, summary.csv and report.html."""
    from aerorig.api.campaigns import run_campaign
    from aerorig.report.campaign import summary_as_json
    from aerorig.report.pages import counted

    done = run_campaign(
        name,
        out,
        runs=runs,
        only=assignments(only or ()),
        equipment=equipment,
        conditions=conditions,
        workers=workers,
        scheduler=scheduler,
        sign_key=sign_key,
        bench=bench,
        require_hardware=require_hardware,
        seed=seed,
    )
    summary = done.summary
    for row in summary if as_json else ():
        common.print_json(summary_as_json(row))
    completed = sum(row["completed"] for row in summary)
    runs_are = "airspaces" if "aircraft" in summary[0] else "handshakes"
    print(
        f"{completed:,} of {done.total_runs:,} {runs_are} completed, in "
        f"{counted(len(summary), 'configuration')}. Seed {done.seed}. "
        f"Report: {done.folder / 'report.html'}",
        file=sys.stderr if as_json else sys.stdout,
    )
    for reason in dict.fromkeys(row["first_error"] for row in summary if row.get("skipped")):
        print(f"Some configurations were {reason}", file=sys.stderr)
    if faults := sum(row["bench_faults"] for row in summary):
        raise BenchError(f"a board hung or crashed in {faults:,} of the runs; runs.csv says how")
    raise typer.Exit(0 if completed else 1)
