"""Other people's figures, to show beside the rig's own. See fixtures/published/README.md."""

import csv
from dataclasses import dataclass

from aerorig.core import shipped
from aerorig.targets.catalogue import Catalogue, fold
from aerorig.targets.messages import Algorithm

_TIMING_FILES = {
    "hamel2023_primitives_p2020.csv": ("Hamel 2023", "NXP P2020, 1.33 GHz"),
    "farooq2023_primitives.csv": ("Farooq et al. 2023", "Core i5-11300H"),
}


@dataclass(frozen=True)
class PublishedTiming:
    source: str
    hardware: str
    mean_us: float


def timings(algorithm: Algorithm, operation: str) -> list[PublishedTiming]:
    spellings = {fold(name) for name in (algorithm.name, *algorithm.aliases)}
    return [
        PublishedTiming(source, hardware, float(row["mean_us"]))
        for file, (source, hardware) in _TIMING_FILES.items()
        for row in _rows(file)
        if fold(row["algorithm"]) in spellings and row["operation"] == operation
    ]


def thesis_handshake(catalogue: Catalogue, kex: str, cert: str) -> dict[str, str] | None:
    """Give Hamel 2023's row for these algorithms. Its figures are empty if it failed there."""
    wanted = (catalogue.find(kex), catalogue.find(cert))
    for row in _rows("hamel2023_handshakes.csv"):
        if (catalogue.find(row["key_exchange"]), catalogue.find(row["certificate"])) == wanted:
            return row
    return None


def partition_figure(quantity: str, suite: str) -> float | None:
    """Give a figure of Varner et al. 2025."""
    rows = _rows("varner2025_partition.csv")
    found = (row for row in rows if (row["quantity"], row["suite"]) == (quantity, suite))
    return next((float(row["value"]) for row in found), None)


def _rows(file: str) -> list[dict[str, str]]:
    with (shipped.FIXTURES / "published" / file).open(encoding="utf-8", newline="") as text:
        return list(csv.DictReader(text))
