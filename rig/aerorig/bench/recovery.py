"""Lets a series of measurements go on after a board has hung or crashed in one of them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from aerorig.bench.bench import Bench
from aerorig.core.errors import TargetLostError


class Recovery:
    def __init__(self, bench: Bench, report: Callable[[TargetLostError], None]) -> None:
        self.faults = 0
        self._bench = bench
        self._report = report

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """Report a lost board in place of raising. One that doesn't come back ends the series."""
        targets = self._bench.targets
        for side, board in (targets.boards | targets.kits).items():
            if board.faulted:
                self._bench.describe_target(side)
        try:
            yield
        except TargetLostError as fault:
            self.faults += 1
            self._report(fault)
            self._bench.close()
