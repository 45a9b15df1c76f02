"""Shows how far a campaign, or a long run, has come."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich import progress
from rich.console import Console

_LOG_LINE_EVERY_S = 15


@contextmanager
def show_progress(total: int, unit: str = "runs") -> Iterator[Callable[[int], None]]:
    """Show a bar with the time left, or where there is no terminal a line now and then."""
    errors = Console(stderr=True)
    columns = (progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn())
    with progress.Progress(*columns, console=errors, disable=not errors.is_terminal) as bar:
        task = bar.add_task("", total=total)
        next_line_s = None

        def advance(done: int) -> None:
            nonlocal next_line_s
            if next_line_s is None:  # Runs from before an interruption say nothing of the pace.
                bar.reset(task, completed=done)
            bar.update(task, completed=done)
            if not errors.is_terminal and time.monotonic() >= (next_line_s or 0):
                left_s = bar.tasks[0].time_remaining
                left = f", about {left_s:.0f} s left" if left_s else ""
                print(f"{done:,} of {total:,} {unit} done{left}", file=sys.stderr, flush=True)
            if next_line_s is None or time.monotonic() >= next_line_s:
                next_line_s = time.monotonic() + _LOG_LINE_EVERY_S

        yield advance
