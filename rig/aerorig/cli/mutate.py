"""`aerorig mutate`"""

import shlex
import sys
import time
from collections import Counter
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from aerorig.bench.bench import Bench
from aerorig.bench.file import BenchFile, load_bench
from aerorig.cli import common
from aerorig.core.errors import UsageError
from aerorig.core.ids import Side, other
from aerorig.core.seeds import checked_seed
from aerorig.evidence.folder import Recording, output_folder
from aerorig.protocols.dtls.profile import Profile
from aerorig.scenarios.mutation import Attempt, Mutation

Text = str | None

_SUITE_NAME = "finding.robot"
_PROGRESS_EVERY_S = 5


def mutate(
    bench: common.BenchOption = None,
    seconds: Annotated[int, Option(min=1, help="How long to go on, in real time.")] = 60,
    target: Annotated[
        common.Target | None, Option(help="Whom to test [default: the bench's own stack].")
    ] = None,
    dtls: Annotated[
        Text, Option(metavar="1.2|1.3", help="DTLS version [default: the bench's].")
    ] = None,
    kex: Annotated[Text, Option(help="Key exchange [default: the bench's].")] = None,
    cert: Annotated[Text, Option(help="Certificate algorithm [default: the bench's].")] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="Keep a finding here.")] = None,
    seed: common.SeedOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """Send a stack mutated datagrams until it crashes or hangs, or the time is up."""
    from aerorig.suites.finding import as_suite

    file, seed = load_bench(bench), checked_seed(seed)
    stack = _stack(file, target)
    folder = out and output_folder(out)
    asked = {"dtls": dtls, "kex": kex, "cert": cert}
    with Bench(file.with_agents([other(stack)])) as rig:
        mutation = Mutation(rig, stack, Profile().amended(asked), seed)
        counts, found = _search(mutation, seconds, seed)
        report: dict[str, Any] = {"seed": seed, "stack": stack, **counts, "finding": None}
        if found:
            print(f"Found: {found.finding}\nReplaying it.", file=sys.stderr, flush=True)
            script, folder = found.script, folder or output_folder(None)
            suite, settings = folder / _SUITE_NAME, asked | {"dtls": mutation.profile.dtls}
            suite.write_text(as_suite(script, settings, seed))  # In case the replays are cut short.
            suite.write_text(as_suite(script := mutation.smallest(script), settings, seed))
            with Recording(folder) as recording:
                again = mutation.replay(script, recording.log)
            command = ["aerorig", "run", str(suite), *(["--bench", bench] if bench else [])]
            report |= {
                "finding": again or found.finding,
                "departures": list(map(str, script.departures)),
                "reproduced": again is not None,
                "file": str(suite),
                "replay": shlex.join(command),
            }
    (common.print_json if as_json else _show)(report)
    raise typer.Exit(int(found is not None))


def _stack(file: BenchFile, target: common.Target | None) -> Side:
    if target:
        if file.own_stacks and target.value not in file.own_stacks:
            raise UsageError(f"the bench's own stack is not the {target.value}")
        return target.value
    if len(file.own_stacks) != 1:
        raise UsageError("say whom to test, with --target client or --target server")
    return next(iter(file.own_stacks))


def _search(mutation: Mutation, seconds: int, seed: int) -> tuple[Counter[str], Attempt | None]:
    """A script counts only if it reached the stack, and no search ends before one has."""
    counts, start_s, shown_s = Counter(scripts=0), time.monotonic(), 0.0
    print(f"Mutating for {seconds} s, from seed {seed}.", file=sys.stderr, flush=True)
    for attempt in mutation.attempts():
        counts["scripts"] += attempt.took_place
        if attempt.finding:
            return counts, attempt
        if (spent_s := time.monotonic() - start_s) >= seconds and counts["scripts"]:
            break
        if spent_s >= shown_s + _PROGRESS_EVERY_S:
            shown_s = spent_s
            line = f"{spent_s:.0f} of {seconds} s: {counts['scripts']:,} scripts played"
            print(line, file=sys.stderr, flush=True)
    return counts, None


def _show(report: dict[str, Any]) -> None:
    played = f"{report['scripts']:,} scripts, from seed {report['seed']}"
    if not report["finding"]:
        print(f"PASSED: no crash or hang of the {report['stack']} in {played}.")
        return
    print(f"FAILED after {played}: {report['finding']}")
    print(f"It happened when {' and '.join(report['departures'])}.")
    if not report["reproduced"]:
        print("It did not happen again. It may depend on earlier scripts, or need a restart.")
    print(f"Replay it with: {report['replay']}")
