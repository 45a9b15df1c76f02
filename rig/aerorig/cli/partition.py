"""`aerorig partition`"""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.table import Table
from typer import Option

from aerorig.analysis.sealed import SealedResult
from aerorig.bench.bench import Bench
from aerorig.bench.file import load_bench
from aerorig.bench.radios import print_notices
from aerorig.cli import common
from aerorig.cli.link_options import ChooseLink, with_link_options
from aerorig.core.seeds import checked_seed
from aerorig.core.settings import validate
from aerorig.evidence.folder import Recording, output_folder
from aerorig.protocols.sealed.datagrams import DEFAULT_MTU
from aerorig.protocols.sealed.module import start_modules
from aerorig.protocols.sealed.session import check_sizes
from aerorig.protocols.sealed.suites import SUITES, PartitionSettings
from aerorig.scenarios.partition_costs import Costs
from aerorig.scenarios.sealed import Exchange

app = typer.Typer(
    no_args_is_help=True, help="Seal messages in the crypto partition, and measure its suites."
)


@app.command()
def measure(
    suites: Annotated[
        list[str] | None, typer.Argument(help="By default all four. X25519 is always measured.")
    ] = None,
    mode: Annotated[str | None, Option(metavar="base|auth", help="By default both.")] = None,
    size: Annotated[
        int, Option(metavar="BYTES", help="The size of the plaintext that is timed.")
    ] = 70,
    rounds: Annotated[int, Option(min=1, max=100_000, help="Messages for each suite.")] = 500,
    target: common.TargetOption = common.Target.client,
    bench: common.BenchOption = None,
    seed: common.SeedOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """Measure each suite's time, least memory, least stack and size."""
    modes = ("auth", "base") if mode is None else (mode,)
    chosen = [_settings(suite, each) for each in modes for suite in suites or SUITES]
    check_sizes(size, DEFAULT_MTU)
    with Bench(load_bench(bench)) as rig:
        supervisor = rig.supervisor(target.value)
        costs = Costs(supervisor, chosen, size, rounds, checked_seed(seed))
        reference = None if rig.targets.is_pc(target.value) else rig.supervisor(None)
        for step in common.with_progress(costs.steps(reference), "Measuring"):
            step()
        rows = list(costs.rows())
    if not as_json:
        _show_costs(supervisor.name, rows)
    for row in rows if as_json else ():
        common.print_json(row)


@app.command()
@with_link_options
def send(
    link: ChooseLink,
    messages: Annotated[
        list[str], typer.Argument(metavar="TEXT...", help="The messages, one for each argument.")
    ],
    suite: Annotated[
        str, Option(metavar="NAME", help="The partition's suite of algorithms.")
    ] = "X25519MLKEM768MLDSA",
    mode: Annotated[
        str, Option(metavar="base|auth", help="With auth, the sender is authenticated too.")
    ] = "auth",
    sender: Annotated[common.Target, Option(help="The side that seals.")] = common.Target.client,
    mtu: Annotated[int, Option(metavar="BYTES", help="The largest UDP payload.")] = DEFAULT_MTU,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Keep the event log and the capture here.")
    ] = None,
    bench: common.BenchOption = None,
    require_hardware: common.RequireHardwareOption = False,
    seed: common.SeedOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """Seal messages on one side, carry them over a link, and open them on the other."""
    settings, seed = _settings(suite, mode), checked_seed(seed)
    plaintexts = list(map(os.fsencode, messages))
    check_sizes(max(map(len, plaintexts)), mtu)
    all_opened = True
    with Bench(load_bench(bench), require_hardware=require_hardware) as rig:
        chosen = link(rig.file)
        print_notices(rig.radios.announce(chosen.name))
        with Recording(out and output_folder(out)) as recording:
            if recording.folder:
                rig.targets.keep_logs_in(recording.folder)
            log = recording.log
            exchange = Exchange(rig, log, start_modules(rig, log, settings, seed), chosen, seed)
            for plaintext in plaintexts:
                _, result = exchange.send(sender.value, plaintext, mtu=mtu)
                all_opened &= result.ok
                if as_json:
                    common.print_json(result.model_dump(mode="json"))
                else:
                    print(_words(result), flush=True)
    raise typer.Exit(0 if all_opened else 1)


def _settings(suite: str, mode: str) -> PartitionSettings:
    return validate(PartitionSettings, {"suite": suite, "mode": mode}, "the partition")


def _words(result: SealedResult) -> str:
    ran_on = f"{result.link} ({result.mode}), {result.suite} {result.hpke_mode}, seed {result.seed}"
    if not result.ok:
        return f"Not opened: {result.error}. {ran_on}"
    costs = (
        f"{name} {1000 * (cpu_s or 0):.2f} ms ({runs_on})"
        for name, cpu_s, runs_on in (
            ("seal", result.seal_cpu_s, result.sender_runs_on),
            ("open", result.open_cpu_s, result.recipient_runs_on),
        )
    )
    return (
        f"Opened after {result.link_s:.3f} s: {result.plaintext_bytes:,} bytes sealed as "
        f"{result.sealed_bytes:,}, {result.air_s:.3f} s on the air; {', '.join(costs)}. {ran_on}"
    )


def _show_costs(name: str, rows: Sequence[dict[str, Any]]) -> None:
    first = rows[0]
    emulated = "\n(emulated)" if first["runs_on"] == "emulated" else ""
    print(
        f"On {name}: {first['runs_on']}, {first['arch']}. Mean CPU time of {first['rounds']:,} "
        f"messages of {first['plaintext_bytes']:,} bytes, seed {first['seed']}."
    )
    if emulated:
        print("Emulated times, and their ratios, say nothing of a real board.")
    table = Table("Suite", "Mode", box=None, pad_edge=False)
    table.columns[0].no_wrap = True
    for operation in ("Seal", "Open"):
        for title in (f"{operation},\nµs{emulated}", "× X25519", "Pub-\nlished"):
            table.add_column(title, justify="right", overflow="fold")
    for title in ("Least\nstack, kB", "Least\nheap, kB", "Least\nmemory, kB", "Adds,\nbytes"):
        table.add_column(title, justify="right", overflow="fold")
    for row in rows:
        cells = [row["suite"], row["hpke_mode"]]
        for operation in ("seal", "open"):
            figure = row[f"published_{operation}_ratio"]
            cells += [f"{row[f'{operation}_mean_us']:,.0f}", f"{row[f'{operation}_ratio']:.2f}"]
            cells.append(f"{figure:.2f}" if figure else "")
        cells += (f"{row[f'least_{n}_bytes'] / 1000:,.0f}" for n in ("stack", "heap", "memory"))
        table.add_row(*cells, f"{row['overhead_bytes']:,}")
    common.console().print(table)
    print(
        f"Least memory is heap, stack and the program's {first['image_bytes'] / 1000:,.0f} kB, "
        "which hold all four suites.\nPublished: Varner et al. 2025, on a Core i9-13900K. A "
        "slower X25519 makes the same added time a smaller ratio. `aerorig study varner2025` has "
        "their times, and measures memory their way."
    )
