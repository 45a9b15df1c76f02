"""`aerorig run`"""

import sys
import tempfile
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich import box
from rich.console import Console
from rich.table import Table

from aerorig.bench.bench import Bench
from aerorig.bench.file import load_bench
from aerorig.cli import common
from aerorig.seeds import draw_seed

if TYPE_CHECKING:
    from aerorig.experiments.suites import Outcome

Tags = list[str] | None


def run(
    suites: Annotated[
        list[str] | None,
        typer.Argument(help="Shipped suites, or .robot files or folders [default: regression]."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A new folder [default: results/<time>].")
    ] = None,
    include: Annotated[Tags, typer.Option(metavar="TAG", help="Run only tests so tagged.")] = None,
    exclude: Annotated[Tags, typer.Option(metavar="TAG", help="Leave out tests so tagged.")] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="List the tests and estimate their air time.")
    ] = False,
    bench: common.BenchOption = None,
    require_hardware: common.RequireHardwareOption = False,
    seed: common.SeedOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """Run Robot Framework suites, and keep their logs and capture."""
    from aerorig.experiments.suites import exit_code, run_suites, select  # Robot is slow to import.

    bench_file = load_bench(bench)
    selection = select(suites or ["regression"], include or (), exclude or ())
    seed = draw_seed() if seed is None else seed
    if dry_run:
        with tempfile.TemporaryDirectory() as scratch, Console(stderr=True).status("Rehearsing"):
            outcomes = run_suites(selection, Path(scratch), bench, seed, dry=True, quiet=True)
        _show_estimates(outcomes, as_json)
        return
    with Bench(bench_file, require_hardware=require_hardware) as rig:
        common.print_notices(rig.radios.announce())
    folder = common.output_folder(out)
    outcomes = run_suites(
        selection, folder, bench, seed, dry=False, quiet=as_json, require_hardware=require_hardware
    )
    if as_json:
        for outcome in outcomes:
            common.print_json(asdict(outcome))
    counts = Counter(outcome.verdict for outcome in outcomes)
    tally = ", ".join(f"{count} {verdict}" for verdict, count in counts.items())
    print(f"{tally}. Seed {seed}. Results: {folder}", file=sys.stderr if as_json else sys.stdout)
    raise typer.Exit(exit_code(outcomes))


def _show_estimates(outcomes: list["Outcome"], as_json: bool) -> None:
    table = Table("Test", "On air, s", "Link time, s", "", box=box.SIMPLE_HEAD)
    for column in table.columns[1:3]:
        column.justify = "right"
    for each in outcomes:
        stop = None if each.verdict == "passed" else each.message
        times = {"air_s": round(each.air_s, 1), "link_s": round(each.link_s, 1)}
        if as_json:
            common.print_json({"test": each.test, **times, "stopped_early": stop})
        table.add_row(each.test, *map(str, times.values()), stop and f"at least; stopped: {stop}")
    totals = (sum(each.air_s for each in outcomes), sum(each.link_s for each in outcomes))
    table.add_section()
    table.add_row(f"{len(outcomes)} tests", *(f"{total:.1f}" for total in totals))
    if not as_json:
        common.console().print(table)
