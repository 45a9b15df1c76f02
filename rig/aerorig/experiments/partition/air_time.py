"""The air time that something takes, with the acknowledgements that it causes."""

from aerorig.bench.datalink import DataLink
from aerorig.evidence.events import BurstSent, RunEvent
from aerorig.experiments.setup import DEFAULT_TIMEOUT_S
from aerorig.links.station import AIRCRAFT, GROUND
from aerorig.schedule.scheduler import Scheduler


def settle(link: DataLink, scheduler: Scheduler) -> str | None:
    """Run until all is delivered and acknowledged, or give the reason that it never will be."""
    limit_s = scheduler.now_s + DEFAULT_TIMEOUT_S
    scheduler.run_until(lambda: link.idle or link.failure is not None, limit_s)
    if link.failure:
        return f"the link went down ({link.failure})"
    return None if link.idle else f"the link was still busy after {DEFAULT_TIMEOUT_S:g} s"


def air_time_s(events: list[RunEvent]) -> float:
    """Sum both stations' bursts, but for HF's squitters, which go out with or without traffic."""
    bursts = (each for each in events if isinstance(each, BurstSent))
    own = (each for each in bursts if each.station in (AIRCRAFT, GROUND) and not _squits(each))
    return round(sum(each.end_s - each.start_s for each in own), 6)


def _squits(burst: BurstSent) -> bool:
    return any(label.startswith("squitter") for label in burst.labels)
