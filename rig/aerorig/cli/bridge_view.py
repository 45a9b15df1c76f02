"""How the bridge's counters look."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.live import Live
from rich.text import Text

from aerorig.cli import common
from aerorig.events.bridge_counts import Counts, Direction
from aerorig.targets.udp import Address


@contextmanager
def counter_display(listen: Address, as_json: bool) -> Iterator[Callable[[Counts], None]]:
    """Give a function that shows the counters: in place on a terminal, and elsewhere as a line."""
    if as_json:
        yield lambda counts: common.print_json({"listen": str(listen), **counts.model_dump()})
    elif sys.stdout.isatty():
        with Live(console=common.console(), auto_refresh=False) as live:
            yield lambda counts: live.update(Text("\n".join(_lines(counts))), refresh=True)
    else:
        yield lambda counts: print(" | ".join(_lines(counts)), flush=True)


def _lines(counts: Counts) -> list[str]:
    state = f"Link {counts.link}; flows: {counts.flows}"
    if counts.link_failures:
        state += f"; failures: {counts.link_failures}, the last: {counts.last_failure}"
    return [state, f"To the server: {_way(counts.client)}", f"To clients: {_way(counts.server)}"]


def _way(way: Direction) -> str:
    drops = [
        f"{count:,} {cause.replace('_', ' ')}" for cause, count in way.dropped.items() if count
    ]
    return (
        f"{way.delivered:,} of {way.offered:,} delivered ({way.delivered_bytes:,} bytes), "
        f"{way.queued_bytes:,} bytes queued"
        + (f"; dropped: {', '.join(drops)}" if drops else "")
        + (f"; {way.refused:,} found nobody listening" if way.refused else "")
    )
