"""`aerorig run`"""

import getpass
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from aerorig.air.usrp import require_gnu_radio
from aerorig.bench.bench import Bench
from aerorig.bench.file import find_bench, load_bench
from aerorig.bench.radios import print_notices
from aerorig.cli import common
from aerorig.core.errors import UsageError
from aerorig.evidence.folder import output_folder

if TYPE_CHECKING:
    from aerorig.evidence.results import CaseResult, Results

Tags = list[str] | None
_FORESEEN = ("skipped", "not applicable", "waived")
"""The verdicts that a dry run can tell from the bench file."""


def run(
    suites: Annotated[
        list[str] | None,
        typer.Argument(help="Shipped suites, or .robot files or folders [default: regression]."),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="A new folder for the bundle [default: results/<time>]."),
    ] = None,
    include: Annotated[Tags, typer.Option(metavar="TAG", help="Run only tests so tagged.")] = None,
    exclude: Annotated[Tags, typer.Option(metavar="TAG", help="Leave out tests so tagged.")] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="List what would run, with its air time.")
    ] = False,
    requirements: Annotated[
        str | None,
        typer.Option(
            metavar="FILE",
            help="The requirements, in TOML, CSV, xlsx or ReqIF [default: Aerorig's own].",
        ),
    ] = None,
    columns: common.ColumnsOption = None,
    policy: common.PolicyOption = None,
    sign_key: common.SignKeyOption = None,
    for_credit: Annotated[
        bool, typer.Option("--for-credit", help="Refuse anything simulated, unknown or unsigned.")
    ] = False,
    retries: Annotated[
        int, typer.Option(min=0, max=100, help="Rerun what fails. A failure still counts.")
    ] = 0,
    jobs: Annotated[
        int | None,
        typer.Option(min=1, max=1000, help="The most tests at once [default: what the PC bears]."),
    ] = None,
    allow_known_failures: Annotated[
        bool,
        typer.Option(
            "--allow-known-failures", help="Exit with 0 if nothing fails but from known defects."
        ),
    ] = False,
    allow_skips: Annotated[
        bool, typer.Option("--allow-skips", help="Exit with 0 although tests were skipped.")
    ] = False,
    operator: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Who ran it, for the report [default: your login name]."),
    ] = None,
    record_all: Annotated[
        bool, typer.Option("--record-all", help="Record every burst, not only failed ones.")
    ] = False,
    record_limit: Annotated[
        int, typer.Option(min=0, metavar="MB", help="The most disk that recordings may take.")
    ] = 100,
    bench: common.BenchOption = None,
    require_hardware: common.RequireHardwareOption = False,
    clock: common.ClockOption = None,
    seed: common.SeedOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """Run Robot Framework suites, and write a bundle of evidence."""
    # These are slow to import, and the other commands don't need them.
    from aerorig.evidence.catalogue.file import find_catalogue
    from aerorig.evidence.keyring import signing_key
    from aerorig.evidence.verdicts import exit_code
    from aerorig.suites.runner import Options, Runner
    from aerorig.suites.selection import select

    if for_credit and allow_skips:
        raise UsageError(
            "a run for credit allows no skips; waive those tests in the bench file, with a reason"
        )
    options = Options(
        bench_file=find_bench(bench),
        catalogue=find_catalogue(requirements),
        catalogue_columns=columns or (),
        seed=seed,
        key=None if dry_run else signing_key(sign_key),
        key_was_named=sign_key is not None,
        operator=operator or _login_name(),
        for_credit=for_credit and not dry_run,
        retries=0 if dry_run else retries,
        record_all=record_all,
        record_limit_bytes=record_limit * 10**6,
        quiet=as_json or dry_run,
        jobs=jobs,
    )
    selection = select(suites or ["regression"], include or (), exclude or ())
    require_gnu_radio()
    file = load_bench(bench, None if dry_run else clock).with_policy(policy)
    file = file.in_loopback() if dry_run else file
    with Bench(file, require_hardware=require_hardware and not dry_run) as rig:
        runner = Runner(selection, rig, options)
        if dry_run:
            with (
                tempfile.TemporaryDirectory() as scratch,
                Console(stderr=True).status("Rehearsing"),
            ):
                results = runner.rehearse(Path(scratch))
            _show_estimates([test for test in results.tests if test.selected], as_json)
            return
        print_notices([*rig.radios.announce(), *runner.notices])
        folder = output_folder(out)
        results = runner.record(folder)
    _show_results(results, folder, as_json)
    allowed = {"known failure": allow_known_failures, "skipped": allow_skips}
    raise typer.Exit(exit_code(results, [verdict for verdict in allowed if allowed[verdict]]))


def _login_name() -> str | None:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return None


def _show_results(results: "Results", folder: Path, as_json: bool) -> None:
    for test in results.tests:
        if as_json and test.selected:
            verdict = {"verdict": test.verdict, "message": test.message, "judged": test.judged}
            common.print_json(_name(test) | verdict | _times(test) | _ran_on(test))
    faults = [f"{f.source}: {f.message}".splitlines()[0] for f in results.run_faults]
    signer = results.configuration.signer or ""
    print(
        *faults,
        *results.cautions,
        f"Requirements verified: {results.verified} of {len(results.requirements)}.",
        f"{results.verdict.upper()}: {results.tally}. Seed {results.configuration.seed}.",
        f"Signed by key {signer[:16]}. Report: {folder}/report.html",
        sep="\n",
        file=sys.stderr if as_json else sys.stdout,
    )


def _show_estimates(tests: list["CaseResult"], as_json: bool) -> None:
    table = Table("Test", "On air, s", "Link time, s", "", box=box.SIMPLE_HEAD)
    for column in table.columns[1:3]:
        column.justify = "right"
    counts: Counter[str] = Counter()
    for test in tests:
        stop = None if test.verdict in ("passed", "known failure") else test.message
        times = {name: round(time_s, 1) for name, time_s in _times(test).items()}
        would_be = test.verdict if test.verdict in _FORESEEN else "run"
        counts[would_be] += 1
        if as_json:
            common.print_json(_name(test) | times | {"would_be": would_be, "stopped_early": stop})
        note = stop if would_be != "run" else stop and f"at least; stopped: {stop}"
        table.add_row(Text(_name(test)["test"]), *map(str, times.values()), Text(note or ""))
    totals = (sum(_times(test)[name] for test in tests) for name in ("air_s", "link_s"))
    table.add_section()
    tally = ", ".join(f"{counts[kind]} {kind}" for kind in ("run", *_FORESEEN) if counts[kind])
    table.add_row(f"{len(tests)} tests", *(f"{total:.1f}" for total in totals), tally)
    if not as_json:
        common.console().print(table)


def _name(test: "CaseResult") -> dict[str, str]:
    return {"id": test.id, "test": f"{test.suite}.{test.name}"}


def _times(test: "CaseResult") -> dict[str, float]:
    """Link time runs from the start of set-up to the last event, over all the test's handshakes."""
    runs = [run for attempt in test.attempts for run in attempt.handshakes]
    return {"air_s": sum(r.air_s for r in runs), "link_s": sum(r.duration_s for r in runs)}


def _ran_on(test: "CaseResult") -> dict[str, list[str]]:
    runs = [run for attempt in test.attempts for run in attempt.handshakes]
    notices = (each.get("notice") for run in runs for each in (run.result, *run.sealed) if each)
    return {
        "modes": sorted({run.mode for run in runs}),
        "notices": sorted(set(filter(None, notices))),
    }
