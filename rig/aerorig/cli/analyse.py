"""`aerorig analyse`"""

import sys
from collections import Counter
from pathlib import Path
from typing import IO, Annotated

import rich.progress
import typer
from rich.console import Console
from rich.table import Table

from aerorig.analysis.captured_result import CapturedResult, Prediction, Spread
from aerorig.api.captures import DEFAULT_RUNS, MOST_RUNS, results, without_sessions
from aerorig.bench.file import load_bench
from aerorig.captures.capture import read_capture
from aerorig.cli import common
from aerorig.cli.link_options import ChooseAnyLink, with_optional_link
from aerorig.core.seeds import checked_seed

_STYLES = {"passed": "bold green", "failed": "bold red", "not shown": "bold yellow"}


@with_optional_link
def analyse(
    link: ChooseAnyLink,
    capture: Annotated[Path, typer.Argument(help="A pcap or pcapng file, gzipped or not.")],
    keylog: Annotated[
        Path | None, typer.Option(metavar="FILE", help="An NSS key log [default: the capture's].")
    ] = None,
    policy: common.PolicyOption = None,
    runs: Annotated[
        int, typer.Option(min=1, max=MOST_RUNS, help="How often a session crosses the link.")
    ] = DEFAULT_RUNS,
    bench: Annotated[
        str | None, typer.Option(metavar="NAME|FILE", help="For its policy and link settings.")
    ] = None,
    seed: common.SeedOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """Judge the DTLS sessions in a capture, and predict their times on a link."""
    file = load_bench(bench).with_policy(policy)
    chosen = link(file)
    read = read_capture(capture, keylog, _open_with_progress)
    if not read.sessions:
        print(f"aerorig: {without_sessions(capture, read)}", file=sys.stderr)
        raise typer.Exit(1)
    verdicts: Counter[str] = Counter()
    sessions = common.with_progress(read.sessions, "Sessions")
    for _, result in zip(
        sessions, results(read, file, chosen, checked_seed(seed), runs), strict=True
    ):
        verdicts[result.verdict] += 1
        if as_json:
            common.print_json(result.model_dump(mode="json"))
        else:
            _show(result)
    if not as_json:
        counts = ", ".join(f"{verdicts[each]} {each}" for each in _STYLES if verdicts[each])
        print(f"Sessions in {read.packets:,} packets: {counts}")
    raise typer.Exit(int(set(verdicts) != {"passed"}))


def _open_with_progress(path: Path) -> IO[bytes]:
    errors = Console(stderr=True)
    return rich.progress.open(  # type: ignore[return-value]
        path, "rb", console=errors, transient=True, disable=not errors.is_terminal
    )


def _show(r: CapturedResult) -> None:
    out, facts = common.console(), Table.grid(padding=(0, 2))
    out.print(f"Session {r.session}: {r.client} → {r.server}, from packet {r.first_packet}")
    for row in _rows(r):
        facts.add_row(*row)
    out.print(facts)
    for warning in r.warnings:
        out.print(f"Note: {warning}", style="yellow")
    out.print(f"{r.verdict.capitalize()}\n", style=_STYLES[r.verdict])


def _rows(r: CapturedResult) -> list[tuple[str, str]]:
    terms = (
        r.dtls and f"DTLS {r.dtls}",
        r.kex,
        r.cert,
        r.client_cert and f"client {r.client_cert}",
    )
    extras = ["a cookie" * r.cookie, "connection IDs" * r.connection_ids]
    extras.append(f"renegotiations: {r.renegotiations}" if r.renegotiations else "")
    ending = {True: "completed", False: f"failed: {r.error}", None: f"not shown: {r.error}"}[r.ok]
    rows = [
        (
            "Negotiated",
            ", ".join(filter(None, (*terms, r.cipher_suite, *extras))) or "nothing seen",
        ),
        ("Handshake", ending + (f", in {r.captured_s:.3f} s as captured" if r.ok else "")),
    ]
    if r.total_bytes is not None:
        resent = "" if r.retransmitted_bytes is None else f", {r.retransmitted_bytes:,} resent"
        rows.append(("Bytes", f"client {r.client_bytes:,}, server {r.server_bytes:,}{resent}"))
    by_words: dict[tuple[str, str | None], list[str]] = {}
    for each in r.findings:
        cited = f"{each.detail} ({each.policy_line})" if each.verdict == "broken" else each.detail
        by_words.setdefault((each.verdict, cited), []).append(each.rule)
    for (verdict, detail), rules in sorted(by_words.items(), key=lambda each: each[0][0]):
        rows.append((verdict.capitalize(), ", ".join(rules) + (f": {detail}" if detail else "")))
    if r.prediction:
        rows += _predicted(r, r.prediction)
    elif r.link:
        rows.append(("Predicted", f"nothing: {r.not_measured['link_s']}"))
    return rows


def _predicted(r: CapturedResult, prediction: Prediction) -> list[tuple[str, str]]:
    changes = "".join(f", {key}={value}" for key, value in (r.overrides or {}).items())
    setup = f", after {r.setup_s:.1f} s of link set-up" if r.setup_s else ""
    link = f"{str(r.link).upper()} ({r.equipment}, {r.conditions}{changes})"
    return [
        ("Predicted", f"on {link}{setup}; {prediction.runs} runs from seed {prediction.seed}"),
        ("", f"with stock timers: {_spread(prediction.stock_timer, prediction.runs)}"),
        ("", f"with timers that fit the link: {_spread(prediction.link_timer, prediction.runs)}"),
        *(("Assumes" * (not n), each) for n, each in enumerate(prediction.assumptions)),
    ]


def _spread(spread: Spread, runs: int) -> str:
    failures = f"{runs - spread.completed} of {runs} runs failed: {spread.error}"
    if spread.median_s is None:
        return failures
    rest = f"{spread.shortest_s:.2f} to {spread.longest_s:.2f} s" if spread.longest_s else failures
    return f"{spread.median_s:.2f} s ({rest})"
