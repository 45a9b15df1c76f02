"""Runs an airspace from its scenario to its sealed folder."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from aerorig.analysis.airspace.result import AirspaceResult
from aerorig.bench.bench import Bench
from aerorig.bench.file import load_bench
from aerorig.campaigns.progress import show_progress
from aerorig.core.arguments import checked
from aerorig.core.seeds import checked_seed
from aerorig.events.log import EventLog
from aerorig.evidence.folder import Recording, output_folder
from aerorig.evidence.keyring import signing_key
from aerorig.evidence.seal import seal
from aerorig.scenarios.airspace.file import load_scenario
from aerorig.scenarios.airspace.run import Airspace

_PER_CENT = 100


@checked
def run_airspace(
    scenario: str | Path,
    out: str | Path | None = None,
    *,
    seed: int | None = None,
    bench: str | Path | None = None,
    sign_key: str | Path | None = None,
    **settings: Any,
) -> AirspaceResult:
    """Fly a scenario, given by its name or file, as `aerorig airspace` does.

    `settings` override the scenario's, as `aircraft=50` or `radio={"busy_dbm": -98}` do. `out`
    keeps the log, the capture and the report. Progress goes to standard error.
    """
    wanted = None if out is None else Path(out)
    return fly(str(scenario), settings, seed, bench, sign_key, wanted, keep=out is not None)[0]


def fly(
    name: str,
    settings: Mapping[str, Any],
    seed: int | None,
    bench: str | Path | None,
    sign_key: str | Path | None,
    out: Path | None,
    *,
    keep: bool,
) -> tuple[AirspaceResult, Path | None]:
    """Give the result, and the folder if one is to be kept: by default under ./results."""
    file, seed = load_bench(None if bench is None else str(bench)), checked_seed(seed)
    scenario = load_scenario(name, file.link, settings)
    key = signing_key(None if sign_key is None else Path(sign_key)) if keep else None
    with Bench(file) as rig:
        if keep:  # What is refused should leave no folder behind.
            Airspace(rig, EventLog(), scenario, seed)
        folder = output_folder(out) if keep else None
        with Recording(folder) as recording, show_progress(_PER_CENT, "per cent") as advance:
            if folder:
                rig.targets.keep_logs_in(folder)
            airspace = Airspace(rig, recording.log, scenario, seed)
            result = airspace.measure(lambda share: advance(int(_PER_CENT * share)))
    if folder:
        from aerorig.report.airspace.run import write_airspace_report

        write_airspace_report(folder, folder)
        seal(folder, key)
    return result, folder
