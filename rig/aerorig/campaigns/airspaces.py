"""A campaign whose runs are airspaces."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from aerorig.analysis.airspace.capacity import capacity
from aerorig.analysis.airspace.summary import summarise_runs
from aerorig.bench.bench import Bench
from aerorig.campaigns import workers
from aerorig.campaigns.airspace_matrix import AirspaceCell, blame, spread_airspaces
from aerorig.campaigns.base import AnyCampaign
from aerorig.campaigns.file import CampaignFile
from aerorig.campaigns.journal import BENCH_FAULT, Journal, Row
from aerorig.core.errors import UsageError
from aerorig.core.flat import flat
from aerorig.core.seeds import derive_seed
from aerorig.core.user_files import TomlFile
from aerorig.events.log import EventLog
from aerorig.evidence.keys import SigningKey
from aerorig.report.airspace.campaign import write_airspace_campaign_report
from aerorig.report.campaign_rows import AXIS_PREFIX
from aerorig.report.tables import write_csv
from aerorig.scenarios.airspace.run import Airspace

CAPACITY_NAME = "capacity.csv"


class AirspaceCampaign(AnyCampaign):
    def __init__(
        self, file: CampaignFile, source: TomlFile, bench: Bench, seed: int, only: Mapping[str, str]
    ) -> None:
        """Check the whole matrix, so that a misspelt name stops it before the first run."""
        self.configurations = cells = spread_airspaces(file, source, bench.file.link, only)
        super().__init__(file, bench, sum(each.runs for each in cells))
        for each in {(c.scenario.profile, *c.scenario.links): c for c in cells}.values():
            try:
                Airspace(bench, EventLog(), each.scenario, 0)
            except UsageError as error:
                raise blame(source, each.case, each.axes, error) from None
        in_full = [
            {"scenario": each.scenario.as_logged, "traffic": each.scenario.traffic.as_logged}
            | {"runs": each.runs}
            for each in cells
        ]
        profiles = {each.scenario.profile for each in cells if each.scenario.profile}
        self.manifest = self._describe(seed, profiles, in_full, sealing=False)
        self._axes = list(dict.fromkeys(name for each in cells for name in each.axes))

    @property
    def links(self) -> list[str]:
        return list(dict.fromkeys(n for each in self.configurations for n in each.scenario.links))

    def _jobs(self, journal: Journal) -> Iterator[workers.Job]:
        """Configurations meet the same flights if they have as many aircraft, and else others."""
        for run in range(1, max(each.runs for each in self.configurations) + 1):
            for each in self.configurations:
                if run <= each.runs and not journal.has(each.number, run):
                    seed = derive_seed(self.manifest.seed, run, each.scenario.file.aircraft)
                    yield workers.Job(each.number, run, workers.SeededScenario(each.scenario, seed))

    def _write(self, folder: Path, journal: Journal, key: SigningKey | None) -> list[Row]:
        runs = {each.number: dict(journal.rows(each.number)) for each in self.configurations}
        rows = [
            {"configuration": each.number, **self._head(each), "run": run} | _as_columns(row)
            for each in self.configurations
            for run, row in runs[each.number].items()
        ]
        _write_rows(folder / "runs.csv", rows)
        summary, groups = [], dict[str, list[AirspaceCell]]()
        for each in self.configurations:
            own = list(runs[each.number].values())
            faults = sum(row.get("error", "").startswith(BENCH_FAULT) for row in own)
            head = {"configuration": each.number, **self._head(each), "runs": len(own)}
            head |= {"aircraft": each.scenario.file.aircraft, "bench_faults": faults}
            summary.append(head | summarise_runs(own))
            if not each.scenario.file.restart:
                groups.setdefault(repr(self._head(each, "aircraft")), []).append(each)
        _write_rows(folder / "summary.csv", summary)
        capacities = [
            self._head(cells[0], "aircraft")
            | {"configurations": [each.number for each in cells]}
            | capacity([row for each in cells for row in runs[each.number].values()])
            for cells in groups.values()
            if len({each.scenario.file.aircraft for each in cells}) > 1
        ]
        if capacities:
            _write_rows(folder / CAPACITY_NAME, capacities)
        signer = key.public.id if key else None
        write_airspace_campaign_report(
            folder, self.manifest.model_dump(), summary, capacities, signer
        )
        return summary

    def _head(self, cell: AirspaceCell, without: str = "") -> Row:
        given = {AXIS_PREFIX + name: cell.axes.get(name) for name in self._axes if name != without}
        return {"label": cell.label, **given}


def _as_columns(row: Row) -> Row:
    """The axes stand for `overrides`. A table's figures get dotted names."""
    tables = {key: value for key, value in row.items() if isinstance(value, dict)}
    plain = {key: value for key, value in row.items() if key not in tables}
    plain["seed"] = f"{row['seed']:_}"  # As a number, a spreadsheet would keep only 15 digits.
    return plain | flat({key: each for key, each in tables.items() if key != "overrides"})


def _write_rows(path: Path, rows: list[Row]) -> None:
    columns = list(dict.fromkeys(name for row in rows for name in row))
    write_csv(path, columns, ([*map(row.get, columns)] for row in rows))
