"""Other people's figures, to show beside the rig's own. See fixtures/published/README.md."""

import csv
from dataclasses import dataclass
from functools import cache

from aerorig.core import shipped
from aerorig.targets.catalogue import Catalogue, fold
from aerorig.targets.messages import Algorithm

_REPEATED_US = 3e6
"""How long both tables of timings repeated each operation."""
_REVISED = ("BIKE", "Classic McEliece", "HQC")
"""Families whose specification has changed since the liboqs that those tables timed."""


@dataclass(frozen=True)
class PublishedTiming:
    source: str
    hardware: str
    mean_us: float
    population_stdev_us: float
    mean_cycles: float | None
    population_stdev_cycles: float | None
    notes: tuple[str, ...]
    """Why it may not compare with the rig's figure."""


@dataclass(frozen=True)
class TimingTable:
    file: str
    source: str
    hardware: str
    system: str | None = None

    @property
    def algorithms(self) -> list[str]:
        return list(dict.fromkeys(row["algorithm"] for row in _rows(self.file)))

    def find(self, algorithm: Algorithm, operation: str) -> PublishedTiming | None:
        own = {fold(name) for name in (algorithm.name, *algorithm.aliases)}
        stood_in_for = {fold(name) for name in algorithm.substitute_aliases}
        for row in _rows(self.file):
            name = fold(row["algorithm"])
            if (row["operation"], row.get("os")) == (operation, self.system):
                if name in own:
                    revised = ["a later version runs here"] * (algorithm.family in _REVISED)
                    return self._timing(row, revised)
                if name in stood_in_for:
                    return self._timing(row, [f"substitute for {row['algorithm']}"])
        return None

    def _timing(self, row: dict[str, str], notes: list[str]) -> PublishedTiming:
        mean_us, iterations = float(row["mean_us"]), int(row["iterations"])
        if mean_us * iterations < 0.9 * _REPEATED_US:
            notes.append(f"its count of repeats implies {_REPEATED_US / iterations:,.0f} µs")
        has_cycles = "mean_cycles" in row
        return PublishedTiming(
            self.source,
            self.hardware,
            mean_us,
            float(row.get("stdev_us") or row["population_stdev_us"]),
            float(row["mean_cycles"]) if has_cycles else None,
            float(row["stdev_cycles"]) if has_cycles else None,
            tuple(notes),
        )


HAMEL = TimingTable("hamel2023_primitives_p2020.csv", "Hamel 2023", "NXP P2020, 1.33 GHz")
FAROOQ_LINUX, FAROOQ_WINDOWS = (
    TimingTable("farooq2023_primitives.csv", "Farooq et al. 2023", "Core i5-11300H", system)
    for system in ("Linux", "Windows")
)


def timings(algorithm: Algorithm, operation: str) -> list[PublishedTiming]:
    found = (table.find(algorithm, operation) for table in (HAMEL, FAROOQ_LINUX))
    return [each for each in found if each]


def thesis_handshake(catalogue: Catalogue, kex: str, cert: str) -> dict[str, str] | None:
    """Give Hamel 2023's row for these algorithms. Its figures are empty if it failed there."""
    wanted = (catalogue.find(kex), catalogue.find(cert))
    for row in _rows("hamel2023_handshakes.csv"):
        if (catalogue.find(row["key_exchange"]), catalogue.find(row["certificate"])) == wanted:
            return row
    return None


@dataclass(frozen=True)
class PiHandshake:
    """A row of Johansson and Strahl. Both ends ran on one Pi, and memory is a whole program's."""

    time_s: float
    client_kb: int
    server_kb: int
    security_bits: int


def pi_handshakes() -> dict[str, PiHandshake]:
    return {
        row["suite"]: PiHandshake(
            float(row["time_s_table5.1"]),
            int(row["client_ram_kb_table5.3"]),
            int(row["server_ram_kb_table5.4"]),
            int(row["security_bits_table6.1"]),
        )
        for row in _rows("johansson2016_handshakes.csv")
    }


def partition_figure(column: str, suite: str, operation: str) -> float:
    """Give a figure of Varner et al. 2025. The suite `empty` has no cryptography."""
    rows = {(row["suite"], row["operation"]): row for row in _rows("varner2025_operations.csv")}
    return float(rows[suite, operation][column])


def partition_ratio(suite: str, to_suite: str, operation: str) -> float:
    """Give the ratio of two of that paper's times."""
    time_us, to_us = (partition_figure("mean_us", each, operation) for each in (suite, to_suite))
    return time_us / to_us


@cache
def _rows(file: str) -> list[dict[str, str]]:
    with (shipped.FIXTURES / "published" / file).open(encoding="utf-8", newline="") as text:
        return list(csv.DictReader(text))
