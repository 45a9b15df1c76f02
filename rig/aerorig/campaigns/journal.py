"""Keeps each finished run on disk, so that an interrupted campaign loses none."""

import json
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from aerorig.core.errors import BenchError

JOURNAL_NAME = "unfinished.sqlite"

Row = dict[str, Any]

REFUSED, SKIPPED, BENCH_FAULT = "refused: ", "skipped: ", "bench fault: "
"""How the error of a run with no result begins."""
LATE_ATTEMPTS = "late_attempts"
"""The column that counts the attempts at a run which the rig's own timing error spoilt."""


class Journal:
    """Holds its file's lock while open, which keeps a second campaign out of the folder."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / JOURNAL_NAME
        self._database = sqlite3.connect(self._path, isolation_level=None, timeout=0)
        self._database.executescript(
            """
            PRAGMA locking_mode = EXCLUSIVE;
            PRAGMA journal_mode = WAL;
            PRAGMA synchronous = NORMAL;
            CREATE TABLE IF NOT EXISTS runs (
                configuration INTEGER, run INTEGER, row TEXT, PRIMARY KEY (configuration, run)
            );
            """
        )

    @staticmethod
    def exists_in(folder: Path) -> bool:
        return (folder / JOURNAL_NAME).exists()

    def __len__(self) -> int:
        return int(self._database.execute("SELECT count(*) FROM runs").fetchone()[0])

    def has(self, configuration: int, run: int) -> bool:
        query = "SELECT 1 FROM runs WHERE configuration = ? AND run = ?"
        return self._database.execute(query, (configuration, run)).fetchone() is not None

    def add(self, configuration: int, run: int, row: Row) -> None:
        values = (configuration, run, json.dumps(row))
        try:
            self._database.execute("INSERT INTO runs VALUES (?, ?, ?)", values)
        except sqlite3.OperationalError as error:
            raise BenchError(f"can't write to {self._path}: {error}") from None

    def rows(self, configuration: int) -> Iterator[tuple[int, Row]]:
        query = "SELECT run, row FROM runs WHERE configuration = ? ORDER BY run"
        for run, row in self._database.execute(query, (configuration,)):
            yield run, json.loads(row)

    def close(self) -> None:
        self._database.close()

    def discard(self) -> None:
        self.close()
        self._path.unlink()
