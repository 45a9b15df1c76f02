"""`aerorig known-answers`"""

from typing import Annotated, Any

import typer

from aerorig.bench.bench import Bench
from aerorig.bench.file import load_bench
from aerorig.bench.recovery import Recovery
from aerorig.cli import common
from aerorig.core.errors import BenchError
from aerorig.scenarios import primitives


def known_answers(
    names: Annotated[list[str] | None, typer.Argument(help="By default, all.")] = None,
    target: common.TargetOption = common.Target.client,
    bench: common.BenchOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """Check a target's algorithms against answers that other implementations gave."""
    failures = 0
    with Bench(load_bench(bench)) as rig:
        agent = rig.target(target.value)
        chosen = primitives.select(agent, names or (), hybrids=True)
        skipped = () if names else primitives.lacking(agent, hybrids=True)
        recovery = Recovery(rig, common.report_fault)
        for algorithm in common.with_progress(chosen, "Checking"):
            with recovery.attempt():
                row = primitives.check_known_answers(rig.target(target.value), algorithm)
                failures += not row["passed"]
                (common.print_json if as_json else _show)(row)
        common.report_skipped(skipped, as_json)
        if not as_json:
            tally = f"{len(chosen) - failures - recovery.faults} passed, {failures} failed"
            tally += f", {recovery.faults} lost to a bench fault" if recovery.faults else ""
            print(tally + (f", {len(skipped)} skipped" if skipped else ""))
    raise typer.Exit(BenchError.exit_code if recovery.faults else int(failures > 0))


def _show(row: dict[str, Any]) -> None:
    wrong = ", ".join(check["name"] for check in row["checks"] if not check["passed"])
    print(f"{row['algorithm']}: {'passed' if row['passed'] else f'FAILED {wrong}'}")
