"""Lists what changed between two finished campaigns. docs/reference/bundles.md has the rules."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from aerorig.campaigns.folder import Manifest, read_manifest
from aerorig.campaigns.journal import Row
from aerorig.core.errors import UsageError
from aerorig.core.flat import flat
from aerorig.evidence.changes import Change, setting_changes
from aerorig.evidence.measurement_changes import measurement_changes
from aerorig.evidence.samples import (
    CPU_TIMES,
    LINK_TIMES,
    Pair,
    Samples,
    key_of,
    paired,
    settings_of,
)

_NUMBERS = (*LINK_TIMES, *CPU_TIMES, "setup_s", "total_bytes", "retransmitted_bytes")
_BUDGETS = ("budget_nominal", "budget_expiry")


@dataclass(frozen=True)
class Finished:
    manifest: Manifest
    samples: list[Samples]
    summaries: dict[str, Row]
    """Each configuration's row of summary.csv, by its settings."""

    def summary(self, samples: Samples) -> Row:
        return self.summaries[key_of(samples.settings, samples.settings)]


def read_campaign(folder: Path) -> Finished:
    """Two cases with the same settings have the same runs, which count once."""
    manifest = read_manifest(folder)
    if any("scenario" in each for each in manifest.configurations):
        raise UsageError(f"{folder} is a campaign of airspaces; only handshakes can be compared")
    samples: dict[str, Samples] = {}
    summaries: dict[str, Row] = {}
    try:
        for tables, row in zip(manifest.configurations, _rows(folder / "summary.csv"), strict=True):
            settings = settings_of(**tables)
            if summaries.setdefault(key_of(settings, settings), row) is row:
                samples[row["configuration"]] = Samples(settings)
        for row in _rows(folder / "runs.csv"):
            numbers = {name: float(row[name]) if row.get(name) else None for name in _NUMBERS}
            if each := samples.get(row["configuration"]):
                each.add(row | numbers | {"ok": row["ok"] == "True", "seed": int(row["seed"])})
    except (FileNotFoundError, KeyError, ValueError):
        raise UsageError(f"{folder}'s tables are damaged, or from a later Aerorig") from None
    return Finished(manifest, list(samples.values()), summaries)


def compare_campaigns(old: Finished, new: Finished, tolerance: float) -> list[Change]:
    pairs = list(paired(old.manifest.name, old.samples, new.samples))
    changes = [
        *setting_changes(_settings(old.manifest), _settings(new.manifest)),
        *(change for pair in pairs for change in _findings(pair, old, new)),
        *measurement_changes(pairs, tolerance, seeded=True),
    ]
    if not any(pair.old and pair.new and pair.old.completed for pair in pairs):
        changes.append(
            Change("verdict", "no configuration was measured in both", inconclusive=True)
        )
    return changes


def _findings(pair: Pair, old: Finished, new: Finished) -> Iterator[Change]:
    if not (pair.old and pair.new):
        return
    before, after = old.summary(pair.old), new.summary(pair.new)
    # A summary without that column judged best cases, and left link set-up out.
    for name in _BUDGETS if "budget_best_case" in before.keys() & after.keys() else ():
        was, now = (f"{row[name] or 'not judged'}" for row in (before, after))
        limits = " → ".join(dict.fromkeys(row[f"{name}_s"] or "no" for row in (before, after)))
        if was != now:
            text = f"{pair.name}: the budget of {limits} s: {was} → {now}"
            missed = (was, now) == ("met", "missed")
            unsure = not missed and (was == "met" or now == "missed")
            yield Change("verdict", text, missed, unsure)


def _settings(manifest: Manifest) -> dict[str, Any]:
    return flat(manifest.model_dump(include={"runs", "seed", "build", "bench", "host"}))


def _rows(table: Path) -> Iterator[Row]:
    with table.open(encoding="utf-8-sig", newline="") as file:
        yield from csv.DictReader(file)
