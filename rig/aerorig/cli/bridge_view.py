"""What the bridge says of itself, and how its counters look."""

import shlex
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

from rich.live import Live
from rich.text import Text

from aerorig.cli import common
from aerorig.core.ids import STATION_OF
from aerorig.events.bridge_counts import Counts, Direction
from aerorig.scenarios.bridges.base import Bridge, BridgeSetup
from aerorig.scenarios.bridges.tun import TunBridge
from aerorig.scenarios.bridges.udp import UdpBridge
from aerorig.targets.udp import Address


@dataclass(frozen=True)
class View:
    greeting: str
    whereabouts: dict[str, Any]
    """Goes in each line of JSON."""
    shares_terminal: bool = False
    """Whether programs print there too. The counters then show only when the link changes."""


def udp_view(bridge: UdpBridge, setup: BridgeSetup, forward: Address) -> View:
    greeting = f"Carrying UDP from {bridge.address} to {forward} {_over(bridge, setup)}"
    return View(greeting, {"listen": str(bridge.address)})


def tun_view(bridge: TunBridge, setup: BridgeSetup, *, shares_terminal: bool) -> View:
    stack = bridge.namespaces["client"].stack
    lines = [
        f"Carrying IP {_over(bridge, setup)}",
        f"Linux {stack['kernel']}, MTU {stack['mtu']}; TCP has {stack['congestion_control']} and "
        f"an initial window of {stack['initial_window']}.",
    ]
    sides = {}
    for side, each in bridge.namespaces.items():
        ipv6, ipv4 = each.addresses
        sides[side] = {"ipv6": ipv6, "ipv4": ipv4, "enter": each.enter}
        lines.append(f"The {STATION_OF[side]} is {ipv6} and {ipv4}. For a shell there:")
        lines.append(f"    {shlex.join(each.enter)}")
    return View("\n".join(lines), {"namespaces": sides}, shares_terminal)


def _over(bridge: Bridge, setup: BridgeSetup) -> str:
    link = setup.link
    return (
        f"over {link.name} ({bridge.counts.mode}), with {link.equipment} equipment in "
        f"{link.conditions} conditions, seed {setup.seed}. Ctrl-C stops it."
    )


@contextmanager
def counter_display(view: View, as_json: bool) -> Iterator[Callable[[Counts], None]]:
    """Give a function that shows the counters: in place on a terminal, and elsewhere as a line.

    It greets on its first call, since only then does the bridge read what is sent to it.
    """
    live: Live | None = None
    before: Counts | None = None

    def show(counts: Counts) -> None:
        nonlocal live, before
        if before is None:
            print(view.greeting, file=sys.stderr, flush=True)
            if sys.stdout.isatty() and not (as_json or view.shares_terminal):
                live = parts.enter_context(Live(console=common.console(), auto_refresh=False))
        if as_json:
            common.print_json(view.whereabouts | counts.model_dump())
        elif live:
            live.update(Text("\n".join(_lines(counts))), refresh=True)
        elif not view.shares_terminal:
            print(" | ".join(_lines(counts)), flush=True)
        elif counts.link == "stopped":
            print("\n".join(_lines(counts)), file=sys.stderr)
        elif before is None or counts.link != before.link:
            print(_state(counts), file=sys.stderr)
        before = counts

    with ExitStack() as parts:
        yield show


def _state(counts: Counts) -> str:
    state = f"Link {counts.link}"
    if counts.timing_error_s is None:
        state += f"; flows: {counts.flows}"
    if counts.link_failures:
        state += f"; failures: {counts.link_failures}, the last: {counts.last_failure}"
    return state


def _lines(counts: Counts) -> list[str]:
    if counts.timing_error_s is None or counts.worst_late_s is None:
        refused = "found nobody listening"
        to_server, to_clients = _way(counts.client, refused), _way(counts.server, refused)
        return [_state(counts), f"To the server: {to_server}", f"To clients: {to_clients}"]
    refused = "refused by the kernel"
    return [
        _state(counts),
        f"To the ground: {_way(counts.client, refused)}",
        f"To the aircraft: {_way(counts.server, refused)}",
        f"The rig's timing error: {1000 * counts.timing_error_s:.1f} ms in all, "
        f"{1000 * counts.worst_late_s:.1f} ms at worst"
        + ("; TOO LATE for this link" if counts.too_late else ""),
    ]


def _way(way: Direction, refused: str) -> str:
    drops = [
        f"{count:,} {cause.replace('_', ' ')}" for cause, count in way.dropped.items() if count
    ]
    return (
        f"{way.delivered:,} of {way.offered:,} delivered ({way.delivered_bytes:,} bytes), "
        f"{way.queued_bytes:,} bytes queued"
        + (f"; dropped: {', '.join(drops)}" if drops else "")
        + (f"; {way.refused:,} {refused}" if way.refused else "")
    )
