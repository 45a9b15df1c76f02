"""`aerorig known-answers`"""

from typing import Annotated

import typer

from aerorig.bench.bench import Bench
from aerorig.bench.file import load_bench
from aerorig.cli import common
from aerorig.experiments import primitives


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
        for algorithm in common.with_progress(chosen, "Checking"):
            row = primitives.check_known_answers(agent, algorithm)
            failures += not row["passed"]
            if as_json:
                common.print_json(row)
            else:
                wrong = ", ".join(check["name"] for check in row["checks"] if not check["passed"])
                print(f"{algorithm.name}: {'passed' if row['passed'] else f'FAILED {wrong}'}")
        skipped = () if names else primitives.lacking(agent, hybrids=True)
        common.report_skipped(skipped, as_json)
        if not as_json:
            tally = f"{len(chosen) - failures} passed, {failures} failed"
            print(tally + (f", {len(skipped)} skipped" if skipped else ""))
    raise typer.Exit(int(failures > 0))
