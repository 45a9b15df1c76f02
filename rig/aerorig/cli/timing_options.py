"""Options of the commands that time single operations."""

from typing import Annotated

import typer

from aerorig.core.errors import UsageError

_LONGEST_S = 600


def _checked(seconds: float) -> float:
    if not 0 < seconds <= _LONGEST_S:
        raise UsageError(f"--seconds should be above 0 and at most {_LONGEST_S}, not {seconds:g}")
    return seconds


Seconds = Annotated[
    float, typer.Option(callback=_checked, help="How long to repeat each operation.")
]
StudiedNames = Annotated[
    list[str] | None, typer.Argument(help="Any algorithms. By default, those of the study.")
]
