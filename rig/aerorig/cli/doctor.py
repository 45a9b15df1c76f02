"""`aerorig doctor`"""

import textwrap
from dataclasses import asdict

import typer
from rich.console import Console

from aerorig.bench.bench import Bench
from aerorig.bench.file import load_bench
from aerorig.cli import common
from aerorig.core.errors import BenchError
from aerorig.scenarios.checkup import check_bench

_MARGIN = 24


def doctor(
    bench: common.BenchOption = None,
    require_hardware: common.RequireHardwareOption = False,
    as_json: common.JsonOption = False,
) -> None:
    """Check each part of a bench, radios with a low-power burst, and say how to mend it."""
    with (
        Bench(load_bench(bench), require_hardware=require_hardware) as rig,
        Console(stderr=True).status("Checking") as status,
    ):
        results = list(check_bench(rig, lambda part: status.update(f"Checking the {part}")))
    for each in results:
        if as_json:
            common.print_json({"version": 1, **asdict(each)})
        else:
            detail = textwrap.indent(each.detail, " " * _MARGIN).lstrip()
            print(f"{each.status:8}{each.part}".ljust(_MARGIN) + detail)
    if any(each.status == "failed" for each in results):
        raise typer.Exit(BenchError.exit_code)
