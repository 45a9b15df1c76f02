"""Runs a campaign into its folder, or carries on with one that was interrupted."""

import contextlib
import itertools
import os
import platform
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from aerorig.bench.bench import Bench
from aerorig.campaigns import workers
from aerorig.campaigns.cluster import run_on_cluster
from aerorig.campaigns.crowd import run_in_a_crowd
from aerorig.campaigns.file import CampaignFile
from aerorig.campaigns.folder import MANIFEST_NAME, Manifest, check_same, file_hashes, open_journal
from aerorig.campaigns.journal import Journal, Row
from aerorig.core.errors import UsageError
from aerorig.core.redaction import settings_without_secrets
from aerorig.evidence.keys import SigningKey
from aerorig.evidence.seal import seal
from aerorig.protocols.dtls.configuration import MOST_RUNS
from aerorig.protocols.dtls.profile import Profile


@dataclass(frozen=True)
class Workers:
    """Where the runs are done. By default, on every core."""

    workers: int | None = None
    scheduler: str | None = None


class AnyCampaign(ABC):
    manifest: Manifest

    def __init__(self, file: CampaignFile, bench: Bench, total_runs: int) -> None:
        self.file = file
        self.bench = bench
        self.total_runs = total_runs
        if self.total_runs > MOST_RUNS:
            raise UsageError(f"that makes {self.total_runs:,} runs; the limit is {MOST_RUNS:,}")

    @property
    @abstractmethod
    def links(self) -> list[str]:
        """Name each that a configuration uses."""

    def run(
        self,
        folder: Path,
        earlier: Manifest | None,
        where: Workers,
        key: SigningKey | None,
        progress: Callable[[int], None],
    ) -> list[Row]:
        """Do the runs that are missing, write the tables and the report, and give the summary."""
        if earlier:
            check_same(earlier, self.manifest, folder)
        with contextlib.closing(open_journal(folder)) as journal:
            if not earlier:
                (folder / MANIFEST_NAME).write_text(self.manifest.model_dump_json(indent=1))
            self.bench.targets.keep_logs_in(folder)
            done = len(journal)
            progress(done)
            with contextlib.closing(self._start(journal, where)) as finished:
                for job, row in finished:
                    journal.add(job.cell, job.run, row)
                    progress(done := done + 1)
            summary = self._write(folder, journal, key)
            journal.discard()
        self.bench.close()  # Its console logs end here, before they are sealed.
        seal(folder, key)
        return summary

    @abstractmethod
    def _jobs(self, journal: Journal) -> Iterator[workers.Job]:
        """Give the runs that the journal lacks."""

    @abstractmethod
    def _write(self, folder: Path, journal: Journal, key: SigningKey | None) -> list[Row]:
        """Write the tables and the report, and give the summary."""

    def _describe(
        self, seed: int, profiles: Iterable[Profile], configurations: list[Row], *, sealing: bool
    ) -> Manifest:
        bench = self.bench
        return Manifest(
            name=self.file.name,
            description=self.file.description,
            runs=self.file.runs,
            seed=seed,
            build=workers.describe_build(bench, sealing=sealing),
            bench=bench.describe(),
            bench_settings=settings_without_secrets(
                bench.file.model_dump(mode="json", exclude_defaults=True)
            ),
            files=file_hashes(bench.file, profiles),
            host=f"{platform.machine()}, {os.cpu_count()} cores",
            configurations=configurations,
        )

    def _start(self, journal: Journal, where: Workers) -> workers.Finished:
        """Runs on the wall clock come last, so that those that compute can't make them late."""
        simulated = (job for job in self._jobs(journal) if not job.needs_wall_clock)
        real = (job for job in self._jobs(journal) if job.needs_wall_clock)
        count = min(where.workers or len(os.sched_getaffinity(0)), self.total_runs)
        if where.scheduler:
            yield from run_on_cluster(self.bench, simulated, where.scheduler)
        elif count == 1 or not self.bench.can_be_copied:
            yield from workers.run_here(self.bench, simulated)
        else:
            yield from workers.run_on_cores(self.bench, simulated, count)
        if where.workers == 1 or not self.bench.can_be_copied:
            yield from workers.run_here(self.bench, real)
        elif first := next(real, None):
            yield from run_in_a_crowd(self.bench, itertools.chain([first], real), where.workers)
