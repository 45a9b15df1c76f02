"""`aerorig campaign`"""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer
from rich import progress
from rich.console import Console
from typer import Option

from aerorig.bench.bench import Bench
from aerorig.bench.file import load_bench
from aerorig.cli import common
from aerorig.errors import BenchError, UsageError
from aerorig.seeds import draw_seed
from aerorig.settings import amend, assignments

_LOG_LINE_EVERY_S = 15


def campaign(
    name: Annotated[
        str, typer.Argument(metavar="NAME|FILE", help="A shipped campaign, or a file.")
    ],
    out: Annotated[
        Path | None, Option(metavar="DIR", help="A new folder, or an unfinished campaign's.")
    ] = None,
    runs: Annotated[int | None, Option(help="Runs of each configuration.")] = None,
    only: Annotated[
        list[str] | None, Option(metavar="KEY=VALUE", help="Keep such configurations. Repeatable.")
    ] = None,
    equipment: Annotated[
        str | None, Option(metavar="deployed|ideal", help="For every configuration.")
    ] = None,
    conditions: Annotated[
        str | None, Option(metavar="quiet|operational", help="For every configuration.")
    ] = None,
    workers: Annotated[int | None, Option(min=1, help="Processes [default: one a core].")] = None,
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
    from aerorig.evidence.keyring import signing_key
    from aerorig.experiments.campaign.file import load_campaign
    from aerorig.experiments.campaign.folder import earlier_manifest
    from aerorig.experiments.campaign.runner import Campaign, Placement
    from aerorig.report.campaign import summary_as_json

    file, source = load_campaign(name)
    file = amend(file, {"runs": runs, "seed": seed, "bench": bench}, "campaign")
    key = signing_key(sign_key)
    file = file.with_presets(equipment=equipment, conditions=conditions)
    earlier = earlier_manifest(out)
    unstated_seed = earlier.seed if earlier else draw_seed()
    seed = unstated_seed if file.seed is None else file.seed
    with Bench(load_bench(file.bench), require_hardware=require_hardware) as rig:
        if (scheduler or (workers or 1) > 1) and not rig.can_be_copied:
            raise UsageError(f"the bench {rig.file.name} does one run at a time, on this machine")
        plan = Campaign(file, source, rig, seed, assignments(only or ()))
        for link in dict.fromkeys(each.link.name for each in plan.configurations):
            common.print_notices(rig.radios.announce(link))
        folder = out if out and earlier else common.output_folder(out)
        try:
            with _progress(plan.total_runs) as advance:
                summary = plan.run(folder, earlier, Placement(workers, scheduler), key, advance)
        except (KeyboardInterrupt, BenchError):
            print(f"Finished runs are kept. To go on, repeat with --out {folder}", file=sys.stderr)
            raise
    for row in summary if as_json else ():
        common.print_json(summary_as_json(row))
    completed = sum(row["completed"] for row in summary)
    print(
        f"{completed:,} of {plan.total_runs:,} handshakes completed, in {len(summary)} "
        f"configurations. Seed {seed}. Report: {folder / 'report.html'}",
        file=sys.stderr if as_json else sys.stdout,
    )
    for reason in dict.fromkeys(row["first_error"] for row in summary if row["skipped"]):
        print(f"Some configurations were {reason}", file=sys.stderr)
    if faults := sum(row["bench_faults"] for row in summary):
        raise BenchError(f"a board hung or crashed in {faults:,} of the runs; runs.csv says how")
    raise typer.Exit(0 if completed else 1)


@contextmanager
def _progress(total: int) -> Iterator[Callable[[int], None]]:
    """Show a bar with the time left, or where there is no terminal a line now and then."""
    errors = Console(stderr=True)
    columns = (progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn())
    with progress.Progress(*columns, console=errors, disable=not errors.is_terminal) as bar:
        task = bar.add_task("", total=total)
        next_line_s = None

        def advance(done: int) -> None:
            nonlocal next_line_s
            if next_line_s is None:  # Runs from before an interruption say nothing of the pace.
                bar.reset(task, completed=done)
            bar.update(task, completed=done)
            if not errors.is_terminal and time.monotonic() >= (next_line_s or 0):
                left_s = bar.tasks[0].time_remaining
                left = f", about {left_s:.0f} s left" if left_s else ""
                print(f"{done:,} of {total:,} runs done{left}", file=sys.stderr, flush=True)
            if next_line_s is None or time.monotonic() >= next_line_s:
                next_line_s = time.monotonic() + _LOG_LINE_EVERY_S

        yield advance
