"""Runs a campaign from its file to its sealed folder."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from aerorig.bench.bench import Bench
from aerorig.bench.file import load_bench
from aerorig.bench.radios import print_notices
from aerorig.campaigns.airspaces import AirspaceCampaign
from aerorig.campaigns.base import Workers
from aerorig.campaigns.file import load_campaign
from aerorig.campaigns.folder import earlier_manifest
from aerorig.campaigns.progress import show_progress
from aerorig.campaigns.runner import Campaign
from aerorig.core.arguments import checked
from aerorig.core.errors import BenchError, UsageError
from aerorig.core.seeds import draw_seed
from aerorig.core.settings import amend
from aerorig.evidence.folder import output_folder
from aerorig.evidence.keyring import signing_key


@dataclass(frozen=True)
class FinishedCampaign:
    """What `run_campaign` gives. It can stand for its folder, as in `load_runs(done)`."""

    folder: Path
    """The sealed folder."""
    seed: int
    """The seed of each configuration's first run."""
    total_runs: int
    """How many runs all the configurations had together."""
    summary: list[dict[str, Any]]
    """The rows of summary.csv, one for each configuration."""

    def __fspath__(self) -> str:
        return str(self.folder)


@checked
def run_campaign(
    campaign: str | Path,
    out: str | Path | None = None,
    *,
    runs: int | None = None,
    only: Mapping[str, Any] | None = None,
    equipment: str | None = None,
    conditions: str | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    sign_key: str | Path | None = None,
    bench: str | Path | None = None,
    require_hardware: bool = False,
    seed: int | None = None,
) -> FinishedCampaign:
    """Run a campaign, given by its name or file. The arguments are `aerorig campaign`'s options.

    The workers import your script, so call this under `if __name__ == "__main__"`. Progress goes to
    standard error.
    """
    if workers is not None and workers < 1:
        raise UsageError(f"workers should be 1 or more, not {workers}")
    file, source = load_campaign(str(campaign))
    file = amend(file, {"runs": runs, "seed": seed, "bench": bench and str(bench)}, "campaign")
    key = signing_key(None if sign_key is None else Path(sign_key))
    file = file.with_presets(equipment=equipment, conditions=conditions)
    wanted = None if out is None else Path(out)
    earlier = earlier_manifest(wanted)
    unstated_seed = earlier.seed if earlier else draw_seed()
    seed = unstated_seed if file.seed is None else file.seed
    with Bench(load_bench(file.bench), require_hardware=require_hardware) as rig:
        if (scheduler or (workers or 1) > 1) and not rig.can_be_copied:
            raise UsageError(f"the bench {rig.file.name} does one run at a time, on this machine")
        kind = AirspaceCampaign if file.has_scenarios else Campaign
        plan = kind(file, source, rig, seed, {k: str(v) for k, v in (only or {}).items()})
        for link in plan.links:
            print_notices(rig.radios.announce(link))
        folder = wanted if wanted and earlier else output_folder(wanted)
        try:
            with show_progress(plan.total_runs) as advance:
                summary = plan.run(folder, earlier, Workers(workers, scheduler), key, advance)
        except (KeyboardInterrupt, BenchError):
            print(f"Finished runs are kept. To go on, repeat with --out {folder}", file=sys.stderr)
            raise
    return FinishedCampaign(folder, seed, plan.total_runs, summary)
