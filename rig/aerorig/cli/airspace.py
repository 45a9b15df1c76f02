"""`aerorig airspace`"""

import math
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.table import Table
from typer import Option

from aerorig.cli import common
from aerorig.core.settings import assignments

if TYPE_CHECKING:
    from aerorig.analysis.airspace.result import AirspaceResult

Text = str | None


def airspace(
    name: Annotated[
        str,
        typer.Argument(metavar="NAME|FILE", help="en-route, ground-restart, oceanic, or a file."),
    ],
    aircraft: Annotated[int | None, Option(metavar="N", help="How many fly at a time.")] = None,
    duration: Annotated[
        float | None, Option(metavar="SECONDS", help="The time that is measured.")
    ] = None,
    profile: Annotated[
        Text, Option(metavar="NAME|FILE", help="DTLS settings, or `none` for no security.")
    ] = None,
    kex: Annotated[Text, Option(help="Key exchange.")] = None,
    cert: Annotated[Text, Option(help="Certificate algorithm.")] = None,
    traffic: Annotated[Text, Option(metavar="NAME|FILE", help="What aircraft send.")] = None,
    option: Annotated[
        list[str] | None,
        Option(
            metavar="KEY=VALUE",
            help="Any other setting, such as reconnect=resume or radio.busy_dbm=-98. Repeatable.",
        ),
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="A new folder [default: one under ./results].")
    ] = None,
    sign_key: common.SignKeyOption = None,
    bench: common.BenchOption = None,
    seed: common.SeedOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """Fly many aircraft on shared channels, and hold their transactions to the time budgets."""
    from aerorig.api.airspace import fly
    from aerorig.report.pages import REPORT_NAME

    settings = {"aircraft": aircraft, "duration_s": duration, "profile": profile}
    settings |= {"kex": kex, "cert": cert, "traffic": traffic, **assignments(option or ())}
    result, folder = fly(name, settings, seed, bench, sign_key, out, keep=True)
    assert folder
    for warning in result.warnings:
        print(f"aerorig: warning: {warning}", file=sys.stderr)
    if as_json:
        common.print_json(result.as_json)
    else:
        common.console().print(*_lines(result), _table(result), sep="\n")
    print(f"Report: {folder / REPORT_NAME}", file=sys.stderr if as_json else sys.stdout)
    raise typer.Exit(int(0 < result.transactions == result.transactions_unfinished))


def _lines(result: "AirspaceResult") -> Iterator[str]:
    from aerorig.report.airspace.words import findings, seconds, security

    yield (
        f"{result.scenario}: {result.aircraft:,} aircraft for {result.duration_s:,g} s, with "
        f"{security(result)}. Simulated ({result.mode}), seed {result.seed}."
    )
    if result.own_stack:
        yield f"For aircraft 1, {result.own_stack}."
    for name, each in result.channels.items():
        yield (
            f"Channel {name}: in use {each.use:.1%} of the time; {each.bursts:,} bursts, "
            f"{each.collisions:,} receptions lost to collisions."
        )
    yield (
        f"{result.flights:,} flights entered; "
        f"the 95th percentile of the wait for a first link is {seconds(result.first_link_p95_s)}. "
        f"{result.handoffs:,} handoffs, {result.moves:,} moves "
        f"to another link, {result.link_failures:,} link failures."
    )
    if result.handshakes:
        yield (
            f"{result.handshakes:,} handshakes, {result.handshakes_resumed:,} resumed and "
            f"{result.handshakes_failed:,} unfinished. "
            f"Median: {seconds(result.handshake_median_s)}. "
            f"95th percentile: {seconds(result.handshake_p95_s)}."
        )
    if result.recovery_s is not None:
        never = result.recovery_s == math.inf
        yield f"Recovery: {'not within the run' if never else seconds(result.recovery_s)}."
    yield from (words for _, words in findings(result))


def _table(result: "AirspaceResult") -> Table:
    from aerorig.report.airspace.words import seconds

    table = Table("Transaction", box=None, pad_edge=False)
    for heading in ("Count", "Never ended", "Median", "95 %", "99 %"):
        table.add_column(heading, justify="right")
    for name, each in result.kinds.items():
        times = map(seconds, (each.median_s, each.p95_s, each.p99_s))
        table.add_row(name, f"{each.transactions:,}", f"{each.unfinished:,}", *times)
    return table
