"""`aerorig algorithms`"""

from typing import Annotated

import typer
from rich import box
from rich.table import Table

from aerorig.bench.bench import Bench
from aerorig.bench.file import load_bench
from aerorig.cli import common
from aerorig.targets.messages import Algorithm

_TABLES = {
    "kex": ("Key exchange", "Public key", "Ciphertext"),
    "signature": ("Certificates", "Public key", "Signature"),
}


def algorithms(
    names: Annotated[list[str] | None, typer.Argument(help="By default, all.")] = None,
    target: common.TargetOption = common.Target.client,
    bench: common.BenchOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """List what a target supports: sizes in bytes, level, standing, and where each can run."""
    with Bench(load_bench(bench)) as rig:
        catalogue = rig.target(target.value).catalogue
    rows = [catalogue.find(name) for name in names] if names else catalogue.algorithms
    if as_json:
        for row in rows:
            common.print_json(row.model_dump())
        return
    out = common.console()
    notes = list(dict.fromkeys(note for row in rows for note in _notes(row)))
    for kind, titles in _TABLES.items():
        table = Table(*titles, "Level", "Standing", "DTLS", "Library", "Notes", box=box.SIMPLE_HEAD)
        table.columns[0].no_wrap = True
        for column in table.columns[1:4]:
            column.justify = "right"
        for row in (row for row in rows if row.kind == kind):
            table.add_row(
                row.name,
                *(
                    f"{n:,}" if n else ""
                    for n in (row.public_key_bytes, row.output_bytes, row.level)
                ),
                row.standing.replace("-", " "),
                "not here" if row.unavailable else ", ".join(row.dtls),
                row.library,
                ", ".join(str(notes.index(note) + 1) for note in _notes(row)),
            )
        if table.rows:
            out.print(table)
    for number, note in enumerate(notes, 1):
        out.print(f"{number}. {note}")
    for absent in () if names else catalogue.absent:
        out.print(f"Absent: {absent.name}: {absent.reason}")


def _notes(row: Algorithm) -> list[str]:
    notes = (row.note, row.dtls_limit, row.unavailable, *row.substitute_aliases.values())
    return list(dict.fromkeys(note for note in notes if note))
