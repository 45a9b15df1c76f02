"""What the listener and the keywords share while suites run."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import ClassVar

from aerorig.bench.bench import Bench
from aerorig.bench.link_settings import Link
from aerorig.core.errors import UsageError
from aerorig.core.ids import SIDES
from aerorig.events import AlgorithmUsed, BenchDescribed
from aerorig.events.log import EventLog
from aerorig.events.plan import AlgorithmUse, InputKind
from aerorig.evidence.provenance import Git
from aerorig.suites import credit
from aerorig.suites.bursts import BurstKeeper
from aerorig.suites.inputs import keep_input
from aerorig.suites.recorder import Recorder
from aerorig.suites.threads import watching_threads
from aerorig.targets.messages import Algorithm


@dataclass
class SuiteRun:
    current: ClassVar["SuiteRun | None"] = None
    """That of `aerorig run`. Under plain `robot` the library makes its own."""

    open_bench: Callable[[], Bench]
    log: EventLog
    seed: int
    bundle: Path | None = None
    bursts: BurstKeeper | None = None
    dry: bool = False
    for_credit: bool = False
    git: Git = field(default_factory=Git)

    def __post_init__(self) -> None:
        self.recorder = Recorder(self.log, lambda: self.bench, self._imported)
        self._algorithms: set[str] = set()
        self._open = ExitStack()
        self._open.enter_context(watching_threads(self._thread_failed))

    @cached_property
    def bench(self) -> Bench:
        bench = self.open_bench()
        self._open.callback(bench.close)
        if self.log.folder:
            bench.targets.keep_logs_in(self.log.folder)
        return bench

    def close(self) -> None:
        self._open.close()

    def keep(self, kind: InputKind, path: Path) -> None:
        """Note a file that the run reads. Raises UsageError if that rules out credit."""
        if self.bundle:
            keep_input(self.bundle, self.log, kind, path)
        if self.for_credit:
            credit.refuse(credit.origin_objections(self.git.origin(path.name, path), path))

    def use_algorithms(self, *algorithms: Algorithm) -> None:
        for each in algorithms:
            if self.is_first_use(each.name):
                self.log.write(AlgorithmUsed(algorithm=AlgorithmUse(**each.model_dump())))

    def is_first_use(self, algorithm: str) -> bool:
        is_first = algorithm not in self._algorithms
        self._algorithms.add(algorithm)
        return is_first

    def use_targets(self) -> None:
        """Log what the targets are. A handshake does that by itself."""
        targets = {side: self.bench.describe_target(side) for side in SIDES}
        self.log.write(BenchDescribed(bench=targets))

    def use_link(self, link: Link) -> None:
        """Raises UsageError if the link rules out credit."""
        if self.for_credit:
            radios = self.bench.radios.describe()
            credit.refuse(credit.link_objections(link.name, radios, date.today()))

    def _imported(self, path: Path) -> None:
        try:
            self.keep("import", path)
        except UsageError as refusal:
            self.recorder.keyword_faulted(refusal)

    def _thread_failed(self, name: str, error: str) -> None:
        self.recorder.faulted(f"The background thread {name}", error, "bench error")
