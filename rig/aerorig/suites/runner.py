"""One `aerorig run`, from the refusals before it to the seal on its bundle."""

import sys
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from robot import running

from aerorig.bench.bench import Bench
from aerorig.bench.policy import load_policy
from aerorig.core.errors import BenchError, UsageError
from aerorig.core.redaction import settings_without_secrets
from aerorig.core.seeds import draw_seed
from aerorig.events import Configured
from aerorig.events.log import LOG_NAME, EventLog
from aerorig.events.plan import InputKind, Item, RunSettings
from aerorig.evidence import provenance
from aerorig.evidence.catalogue.file import read_catalogue
from aerorig.evidence.derive import derive_results
from aerorig.evidence.keys import SigningKey
from aerorig.evidence.results import Results
from aerorig.evidence.seal import seal
from aerorig.report.bundle import remove_private_keys, write_derived
from aerorig.suites import credit, robot_files
from aerorig.suites.bursts import BurstKeeper
from aerorig.suites.dry_run import DryRunGuard
from aerorig.suites.excuses import excuse, lacks
from aerorig.suites.inputs import place_of
from aerorig.suites.run import SuiteRun
from aerorig.suites.selection import Selection
from aerorig.suites.side_by_side.crowd import run_side_by_side
from aerorig.suites.side_by_side.shares import choose_jobs
from aerorig.suites.tag_slips import refuse_tag_slips
from aerorig.suites.tally import Tally


@dataclass(frozen=True)
class Options:
    bench_file: Path
    catalogue: Path
    seed: int | None = None
    key: SigningKey | None = None
    key_was_named: bool = False
    operator: str | None = None
    for_credit: bool = False
    retries: int = 0
    record_all: bool = False
    record_limit_bytes: int = 0
    quiet: bool = False
    """Leave standard output alone."""
    catalogue_columns: Sequence[str] = ()
    jobs: int | None = None
    """The most tests to run at once. None leaves it to the bench file, and then to the rig."""


class Runner:
    def __init__(self, selection: Selection, bench: Bench, options: Options) -> None:
        """Whatever can be refused beforehand is refused here, before there is a folder."""
        self._selection, self._bench, self._options = selection, bench, options
        self._seed = draw_seed() if options.seed is None else options.seed
        self._requirements = read_catalogue(options.catalogue, options.catalogue_columns)
        refuse_tag_slips(selection.suite.all_tests, (each.id for each in self._requirements))
        self._inputs: dict[Path, InputKind] = dict.fromkeys(selection.files, "suite")
        self._inputs |= {options.bench_file: "bench", options.catalogue: "requirements"}
        if bench.file.policy:
            self._inputs |= dict.fromkeys(
                load_policy(bench.file.policy_path, bench).paths, "policy"
            )
        bench.meet_kits()
        self._git = provenance.Git()
        self._rig_origin = self._git.origin("the rig", provenance.RIG_SOURCE)
        self._origins = {path: self._git.origin(path.name, path) for path in self._inputs}
        if options.for_credit:
            credit.refuse(self._objections())
        self._check_item()
        chosen = selection.only({case.id for case in selection.cases if case.selected})
        self._jobs, self.notices = choose_jobs(bench, chosen, options.jobs)
        list(lacks(bench, ()))  # A misspelt name in `lacks` is refused here.
        for case in selection.cases:
            try:
                excuse(case, bench)
            except UsageError as error:
                raise UsageError(f"{case.id}: {error}") from None

    def record(self, folder: Path) -> Results:
        """Run the suites into a bundle. One that is cut short is sealed as unfinished."""
        folder = folder.resolve()  # A suite may change the working folder.
        try:
            try:
                self._run(folder, dry=False)
            except KeyboardInterrupt:
                self._finish(folder)
                print(f"Interrupted. The unfinished bundle is {folder}", file=sys.stderr)
                raise
            return self._finish(folder)
        except OSError as error:
            raise BenchError(
                f"{error.strerror or error}, so {folder} is unfinished; `aerorig report` makes a "
                "report of what was logged"
            ) from None

    def rehearse(self, scratch: Path) -> Results:
        self._run(scratch, dry=True)
        return derive_results(scratch)

    def _finish(self, folder: Path) -> Results:
        remove_private_keys(folder)
        results = write_derived(folder, folder)
        seal(folder, self._options.key, finished=results.verdict != "unfinished")
        return results

    def _run(self, folder: Path, *, dry: bool) -> None:
        options, log = self._options, EventLog(folder / LOG_NAME)
        run = SuiteRun(lambda: self._bench, log, self._seed, dry=dry, git=self._git)
        if not dry:
            run.bundle, run.for_credit = folder, options.for_credit
            limit = options.record_limit_bytes
            run.bursts = BurstKeeper(
                folder, log.started_s, every=options.record_all, limit_bytes=limit
            )
        finished = False
        try:
            SuiteRun.current = run
            self._begin(run)
            self._attempt_all(run, folder)
            finished = True
        finally:
            SuiteRun.current = None
            run.close()
            log.close(finished=finished)

    def _begin(self, run: SuiteRun) -> None:
        run.log.write(
            Configured(configuration=self._configuration(), requirements=self._requirements)
        )
        for case in self._selection.cases:
            run.recorder.plan(case)
        for path, kind in self._inputs.items():
            run.keep(kind, path)
        if run.bundle:
            write_derived(run.bundle, run.bundle)  # Marked unfinished, in case of a kill.

    def _attempt_all(self, run: SuiteRun, folder: Path) -> None:
        due = {case.id for case in self._selection.cases if case.selected}
        for attempt in range(1 + self._options.retries):
            if attempt:
                last = {t.id: t.attempts[-1] for t in derive_results(folder).tests if t.attempts}
                due = {i for i in due & last.keys() if last[i].verdict in ("failed", "bench error")}
                due -= run.recorder.final
            if due:
                self._attempt(run, due, folder / f"retry-{attempt}" if attempt else folder, attempt)

    def _attempt(self, run: SuiteRun, ids: Collection[str], folder: Path, number: int) -> None:
        suite = self._selection.only(ids)
        suite.metadata["Seed"] = str(run.seed)
        console = sys.stderr if self._options.quiet else sys.stdout
        tally = Tally(
            (case for case in self._selection.cases if case.id in ids),
            None if run.dry else console,
            number,
        )
        run.recorder.watchers = [tally.take]

        def in_order(suite: running.TestSuite) -> None:
            suite.run(
                outputdir=str(folder),
                stdout=console,
                listener=[run.recorder, DryRunGuard()] if run.dry else [run.recorder],
                console="none" if run.dry else "quiet",
            )

        try:
            if self._jobs > 1 and not run.dry:
                run_side_by_side(run, suite, folder, console, self._jobs, in_order)
            else:
                in_order(suite)
            if not run.dry:
                robot_files.rewrite(folder, tally.by_robot_id, xunit=number > 0)
        except SystemExit:  # Robot's answer to a second signal.
            raise KeyboardInterrupt from None
        except Exception as error:
            raise run.log.failure or robot_files.first_cause(error) from None
        if run.log.failure:
            raise run.log.failure
        if run.recorder.interrupted:
            raise KeyboardInterrupt

    def _check_item(self) -> None:
        """The report must not give one program's hash over the results of another."""
        file = self._bench.file
        stated = file.item.sha256
        found = [self._bench.describe_target(side)["sha256"] for side in file.own_stacks if stated]
        if found and all(found) and stated not in found:
            raise UsageError(
                f"[item] has the SHA-256 {stated}, but the program has {' and '.join(found)}"
            )

    def _objections(self) -> Iterator[str]:
        options = self._options
        yield from credit.bench_objections(self._bench)
        yield from credit.option_objections(
            seeded=options.seed is not None, signed=options.key_was_named
        )
        yield from credit.origin_objections(self._rig_origin)
        for path, origin in self._origins.items():
            yield from credit.origin_objections(origin, path)

    def _configuration(self) -> RunSettings:
        options, selection = self._options, self._selection
        return RunSettings(
            item=Item(**dict(self._bench.file.item)),
            own_stacks=list(self._bench.file.own_stacks),
            operator=options.operator,
            seed=self._seed,
            for_credit=options.for_credit,
            signer=options.key.public.id if options.key else None,
            suites=list(map(place_of, selection.paths)),
            working_folder=place_of(Path.cwd()),
            include=list(selection.include),
            exclude=list(selection.exclude),
            policy=place_of(self._bench.file.policy_path) if self._bench.file.policy else None,
            retries=options.retries,
            jobs=self._jobs,
            catalogue_columns=list(options.catalogue_columns),
            bench=settings_without_secrets(
                self._bench.file.model_dump(mode="json", exclude_unset=True)
            ),
            origins=[self._rig_origin, *self._origins.values()],
            host=provenance.host(),
            rig_sha256=provenance.rig_sha256(),
            libraries=provenance.libraries(),
        )
