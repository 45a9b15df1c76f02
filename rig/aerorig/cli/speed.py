"""`aerorig speed`"""

from typing import Annotated, Any

import typer

from aerorig.bench.bench import Bench
from aerorig.bench.file import load_bench
from aerorig.bench.recovery import Recovery
from aerorig.cli import common, timing_options
from aerorig.core.errors import BenchError
from aerorig.scenarios import primitives
from aerorig.targets.qualify import qualify

_ROW = "{:<28} {:<7} {:>10} {:>13} {:>13} {:>15}  {}"


def speed(
    names: Annotated[
        list[str] | None, typer.Argument(help="By default, all but the hybrids.")
    ] = None,
    seconds: timing_options.Seconds = 3.0,
    target: common.TargetOption = common.Target.client,
    bench: common.BenchOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """Time each algorithm's operations on a target, beside the published figures."""
    with Bench(load_bench(bench)) as rig:
        agent = rig.target(target.value)
        chosen = primitives.select(agent, names or (), hybrids=False)
        skipped = () if names else primitives.lacking(agent, hybrids=False)
        if not as_json:
            print(f"On {agent.name}: {agent.placement.runs_on}, {agent.hello.arch}")
            if note := agent.placement.timing_note:
                print(f"Note: {note}")
            titles = (
                "Iterations",
                "Mean, µs",
                "Deviation, µs",
                "Counter ticks",
                "Library; published mean",
            )
            print(_ROW.format("Algorithm", "", *titles))
        recovery = Recovery(rig, common.report_fault)
        for algorithm in common.with_progress(chosen, "Timing"):
            with recovery.attempt():
                agent = rig.target(target.value)
                if not rig.targets.is_pc(target.value):
                    qualify(agent, [algorithm.name])
                for row in primitives.time_operations(agent, algorithm, seconds):
                    (common.print_json if as_json else _show)(row)
        common.report_skipped(skipped, as_json)
    if recovery.faults:
        raise typer.Exit(BenchError.exit_code)


def _show(row: dict[str, Any]) -> None:
    emulated = "emulated; " if row["runs_on"] == "emulated" else ""
    published = (
        f"; {each['mean_us']:,.2f} µs on {each['hardware']} "
        f"({', '.join([each['source'], *each['notes']])})"
        for each in row["published"]
    )
    print(
        _ROW.format(
            row["algorithm"],
            row["operation"],
            f"{row['iterations']:,}",
            f"{row['mean_us']:,.2f}",
            f"{row['population_stdev_us']:,.2f}",
            "" if row["mean_cycles"] is None else f"{row['mean_cycles']:,.0f}",
            emulated + row["library"] + "".join(published),
        ),
        flush=True,
    )
