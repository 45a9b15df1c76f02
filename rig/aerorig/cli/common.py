"""Options and output that several commands share."""

import json
import sys
from collections.abc import Iterator, Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from aerorig.core.seeds import LARGEST_SEED

if TYPE_CHECKING:
    from rich.console import Console

    from aerorig.targets.messages import Algorithm

Item = TypeVar("Item")

_PIPE_WIDTH = 200


class Target(StrEnum):
    client = "client"
    server = "server"


class ClockName(StrEnum):
    simulated = "simulated"
    wall = "wall"


ClockOption = Annotated[
    ClockName | None,
    typer.Option(help="`wall` runs in real time, with live agents [default: the bench's]."),
]
BenchOption = Annotated[
    str | None,
    typer.Option(metavar="NAME|FILE", help="The bench [default: loopback, all on this PC]."),
]
SeedOption = Annotated[
    int | None,
    typer.Option(min=0, max=LARGEST_SEED, help="The same seed repeats a run [default: drawn]."),
]
RequireHardwareOption = Annotated[
    bool,
    typer.Option("--require-hardware", help="Make a link without real radios a bench fault."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print only JSON lines.")]
SignKeyOption = Annotated[
    Path | None,
    typer.Option(metavar="NAME", help="A key from `aerorig keygen` [default: your own]."),
]
ColumnsOption = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        metavar="FIELD=HEADING",
        help="The catalogue's column for a field, such as text=Statement. Repeatable.",
    ),
]
PolicyOption = Annotated[
    str | None,
    typer.Option(metavar="FILE", help="What a stack may offer and accept [default: the bench's]."),
]
TargetOption = Annotated[Target, typer.Option(help="Which of the bench's targets.")]


def console() -> "Console":
    """Give standard output, on which users' text is never taken for markup."""
    from rich.console import Console

    width = None if sys.stdout.isatty() else _PIPE_WIDTH
    return Console(markup=False, highlight=False, emoji=False, width=width)


def print_json(line: object) -> None:
    print(json.dumps(line), flush=True)


def report_skipped(algorithms: Sequence["Algorithm"], as_json: bool) -> None:
    """Say why a target's run of all algorithms left these out."""
    for each in algorithms:
        print(f"{each.name}: skipped: {each.unavailable}", file=sys.stderr if as_json else None)


def report_fault(fault: Exception) -> None:
    """Name a bench fault after which the command goes on."""
    print(f"Bench fault: {fault}", file=sys.stderr)


def with_progress(items: Sequence[Item], description: str) -> Iterator[Item]:
    """Show a bar on standard error, where that is a terminal."""
    if not sys.stderr.isatty():
        yield from items
        return
    from rich.console import Console
    from rich.progress import Progress

    errors = Console(stderr=True)
    with Progress(console=errors, transient=True, redirect_stdout=sys.stdout.isatty()) as progress:
        yield from progress.track(items, description=description)
