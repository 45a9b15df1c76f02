"""Runs a loopback bundle's own suites again from its seed, and compares what crossed the air."""

import contextlib
import itertools
import shutil
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from aerorig.bench.bench import Bench
from aerorig.bench.file import load_bench
from aerorig.core.errors import UsageError
from aerorig.core.flat import flat
from aerorig.core.ids import SIDES
from aerorig.events.plan import InputKind
from aerorig.evidence import provenance
from aerorig.evidence.results import LinkRun, Results
from aerorig.suites.inputs import INPUTS_FOLDER
from aerorig.suites.runner import Options, Runner
from aerorig.suites.selection import select

_BUILD = ("client.sha256", "server.sha256", "modems_sha256", "gnuradio", "vector_kernels")
"""What a seeded run's bytes and times depend on, of all that a bench says of itself."""


def replay(bundle: Path, original: Results, scratch: Path) -> Results:
    """Raises UsageError if the two runs can't be compared. Radios are never used."""
    _refuse("this bundle can't be replayed", _unrepeatable(original))
    shutil.copytree(bundle / INPUTS_FOLDER, scratch / INPUTS_FOLDER)
    configuration = original.configuration
    bench_file, catalogue = (_copy(original, kind, scratch) for kind in ("bench", "requirements"))
    suites = [str(_within(scratch, name)) for name in configuration.suites]
    working, out = _within(scratch, configuration.working_folder), scratch / "replay"
    for folder in (working, out):
        folder.mkdir(parents=True, exist_ok=True)
    policy = configuration.policy and str(_within(scratch, configuration.policy))
    file = load_bench(str(bench_file)).with_policy(policy).in_loopback()

    with Bench(file) as bench, contextlib.chdir(working):
        _refuse("the build differs, so it can't be compared", _build_differences(original, bench))
        selection = select(suites, configuration.include, configuration.exclude)
        seed, columns = configuration.seed, configuration.catalogue_columns
        options = Options(
            bench_file,
            catalogue,
            seed,
            quiet=True,
            catalogue_columns=columns,
            jobs=configuration.jobs,
        )
        again = Runner(selection, bench, options).record(out)
    _refuse("the inputs differ, so it can't be compared", _input_differences(original, again))
    return again


def differences(original: Results, again: Results) -> Iterator[str]:
    before, after = original.outside_tests.handshakes, again.outside_tests.handshakes
    if any(len(test.attempts) > 1 for test in original.tests):
        before = before[: len(after)]  # Each retry ran the suites' set-ups again.
    yield from _handshake_differences("outside tests", before, after)
    repeated = {test.id: test.attempts[0] for test in again.tests if test.attempts}
    for test in (test for test in original.tests if test.attempts):
        was = next(each for each in test.attempts if each.verdict == test.verdict)
        if (now := repeated.get(test.id)) is None:
            yield f"{test.id} did not run"
            continue
        if was.verdict != now.verdict:
            yield f"{test.id}: {was.verdict} → {now.verdict} {now.message}".rstrip()
        yield from _handshake_differences(test.id, was.handshakes, now.handshakes)


def _handshake_differences(name: str, was: list[LinkRun], now: list[LinkRun]) -> Iterator[str]:
    if [each.seed for each in was] != [each.seed for each in now]:
        yield f"{name}: other handshakes were run"
        return
    for old, new in zip(was, now, strict=True):
        transcripts = [each.result and each.result["transcript_sha256"] for each in (old, new)]
        if transcripts[0] != transcripts[1]:
            yield f"{name}: handshake {old.run} has another transcript"
        elif old.air_sha256 != new.air_sha256 and (old.trial or {}).get("seeded", True):
            yield f"{name}: handshake {old.run} has other bursts, or other times"


def _refuse(summary: str, reasons: Iterator[str]) -> None:
    if listed := "; ".join(dict.fromkeys(reasons)):
        raise UsageError(f"{summary}: {listed}")


def _unrepeatable(results: Results) -> Iterator[str]:
    if results.verdict == "unfinished":
        yield "the run is unfinished"
    if results.configuration.for_credit:
        yield "its keys did not come from its seed"
    if not any(results.handshakes):
        yield "it holds no handshake"
    for each in results.handshakes:
        if each.mode not in ("loopback", "packet-model") or each.clock != "simulated":
            yield f"its {each.link} link ran as {each.mode}, on the {each.clock} clock"
    for side in results.configuration.own_stacks:
        yield f"its {side} is your own stack, which a replay doesn't run"
    for bench, side in itertools.product(results.benches, SIDES):
        if bench[side]["runs_on"] not in ("local", "emulated"):
            yield f"its {side} did not run on the PC"


def _build_differences(results: Results, bench: Bench) -> Iterator[str]:
    configuration, here = results.configuration, flat(bench.describe())
    pairs = [
        ("the rig's source", configuration.rig_sha256, provenance.rig_sha256()),
        ("Python", configuration.host["python"], provenance.host()["python"]),
    ]
    for described in results.benches:
        then, now = flat(described), here
        if "companions" in described["client"]:
            now = here | flat({side: bench.supervisor(side).describe() for side in SIDES})
        names = [
            *_BUILD,
            *(name for name in then if ".companions." in name or "link_plugins." in name),
        ]
        pairs += [(name, then[name], now.get(name, "absent")) for name in names if name in then]
    yield from (f"{name} was {a[:16]} and is {b[:16]}" for name, a, b in pairs if a != b)


def _input_differences(original: Results, again: Results) -> Iterator[str]:
    """A profile that is named by a shipped name or a whole path is not read from the copy."""
    known = {each.sha256 for each in original.inputs}
    for each in again.inputs:
        if each.sha256 not in known:
            yield f"the {each.kind} {PurePosixPath(each.path).name} is not the bundle's"


def _copy(results: Results, kind: InputKind, scratch: Path) -> Path:
    return _within(scratch, next(each.path for each in results.inputs if each.kind == kind))


def _within(scratch: Path, name: str) -> Path:
    path = (scratch / name).resolve()
    if not path.is_relative_to(scratch.resolve()):
        raise UsageError(f"the bundle names a file outside itself: {name!r}")
    return path
