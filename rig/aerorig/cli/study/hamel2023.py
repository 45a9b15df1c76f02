"""`aerorig study hamel2023`"""

from collections.abc import Sequence
from typing import Annotated, Any

import typer

from aerorig.bench.bench import Bench
from aerorig.bench.file import load_bench
from aerorig.bench.recovery import Recovery
from aerorig.cli import common, timing_options
from aerorig.cli.study.view import figure, show, spread, this_pc
from aerorig.core.errors import BenchError
from aerorig.evidence.published import HAMEL
from aerorig.scenarios import primitives
from aerorig.scenarios.studies import hamel2023 as study


def hamel2023(
    names: timing_options.StudiedNames = None,
    seconds: timing_options.Seconds = 3.0,
    bench: Annotated[
        str, typer.Option(metavar="NAME|FILE", help="Its client is timed.")
    ] = "qemu-p2020",
    as_json: common.JsonOption = False,
) -> None:
    """Time the thesis's algorithms on a P2020 and on this PC."""
    rows = []
    with Bench(load_bench(bench)) as rig:
        chosen = primitives.select(rig.target("client"), names or HAMEL.algorithms, hybrids=True)
        recovery = Recovery(rig, common.report_fault)
        try:
            for algorithm in common.with_progress(chosen, "Timing"):
                with recovery.attempt():
                    target = rig.target("client")
                    for row in study.rows(target, rig.certificate_agent, algorithm, seconds):
                        rows.append(row)
                        if as_json:
                            common.print_json(row)
        finally:
            if rows and not as_json:
                _show(rig.file.name, rows)
    if recovery.faults:
        raise typer.Exit(BenchError.exit_code)


def _show(bench: str, rows: Sequence[dict[str, Any]]) -> None:
    first = rows[0]
    print(
        f"On the client of {bench} ({first['runs_on']}, {first['arch']}), and on this PC "
        f"({this_pc()}). Each operation ran for {first['seconds']:g} s, and at least once.\n"
        "Figures are means ± deviations of CPU time. "
        f"Published: {HAMEL.source}, on an {HAMEL.hardware}."
    )
    if first["runs_on"] == "emulated":
        print("Emulated times say nothing of a real board's, so they have no ratio.")
    if first["timing_note"]:
        print(f"Note: {first['timing_note']}")
    titles = (
        *("Algorithm", "Operation", "Published, µs", "Calls", f"Client,\n{first['runs_on']}, µs"),
        *("Client ÷\npublished", "Calls", "PC, µs", "Notes"),
    )
    show(titles, map(_cells, rows))


def _cells(row: dict[str, Any]) -> list[str]:
    target, pc, thesis = row["target"], row["pc"], row["published"] or {}
    return [
        row["algorithm"],
        row["operation"],
        spread(thesis.get("mean_us"), thesis.get("population_stdev_us")),
        f"{target['iterations']:,}",
        spread(target["mean_cpu_us"], target["stdev_cpu_us"]),
        figure(row["ratio"]),
        f"{pc['iterations']:,}",
        spread(pc["mean_cpu_us"], pc["stdev_cpu_us"]),
        "; ".join(row["notes"]),
    ]
