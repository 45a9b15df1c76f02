"""Waits for a link to fall idle, so that a message's air time holds its acknowledgements."""

from aerorig.bench.datalink import DataLink
from aerorig.experiments.setup import DEFAULT_TIMEOUT_S
from aerorig.schedule.scheduler import Scheduler


def settle(link: DataLink, scheduler: Scheduler) -> str | None:
    """Run until all is delivered and acknowledged, or give the reason that it never will be."""
    limit_s = scheduler.now_s + DEFAULT_TIMEOUT_S
    scheduler.run_until(lambda: link.idle or link.failure is not None, limit_s)
    if link.failure:
        return f"the link went down ({link.failure})"
    return None if link.idle else f"the link was still busy after {DEFAULT_TIMEOUT_S:g} s"
