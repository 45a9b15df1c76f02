"""Rates what a configuration protects against, so that configurations can be ranked."""

from dataclasses import dataclass

from aerorig.experiments.plan import Plan
from aerorig.report.campaign_rows import TIERS


@dataclass(frozen=True)
class Security:
    tier: str
    level: int
    """The lowest NIST level among the post-quantum algorithms; 0 if there are none."""
    weakness: str
    """The algorithms that have a known weakness."""


def rate(plan: Plan) -> Security:
    algorithms = [plan.kex, *plan.certs.values()]
    certificates = all(cert.post_quantum for cert in plan.certs.values())
    levels = [each.level or 0 for each in algorithms if each.post_quantum]
    weak = dict.fromkeys(each.name for each in algorithms if each.standing == "known-weakness")
    tier = TIERS[2 * plan.kex.post_quantum + certificates]
    return Security(tier, min(levels, default=0), ", ".join(weak))
