"""`aerorig traffic`"""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from aerorig.cli import common
from aerorig.core.errors import UsageError


def traffic(
    logs: Annotated[
        list[Path], typer.Argument(metavar="LOG…", help="JSON logs of dumpvdl2 or dumphfdl.")
    ],
    out: Annotated[
        Path | None, Option(metavar="FILE", help="A new file [default: standard output].")
    ] = None,
    oceanic: Annotated[
        bool, Option("--oceanic", help="Hold it to RCP 400 and RSP 400, not to Europe's budget.")
    ] = False,
) -> None:
    """Derive a traffic file for `aerorig airspace` from logs of real aircraft."""
    from aerorig.traffic.derive import derive_traffic
    from aerorig.traffic.logs import read_sightings

    sightings = (each for log in common.with_progress(logs, "Logs") for each in read_sightings(log))
    text = derive_traffic(sightings, oceanic=oceanic)
    if out is None:
        sys.stdout.write(text)
        return
    try:
        with out.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise UsageError(f"can't write {out}: {error.strerror}") from None
    print(f"Wrote {out}. Use it with: aerorig airspace en-route --traffic {out}")
