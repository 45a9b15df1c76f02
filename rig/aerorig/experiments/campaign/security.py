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
    forward_secrecy: bool
    """Whether the measured handshake has a key exchange with keys of its own."""
    mutual: bool


def rate(plan: Plan) -> Security:
    """A pre-shared key counts as a post-quantum certificate, but doesn't lift a classical group."""
    profile, algorithms = plan.profile, plan.algorithms
    keys = plan.kex.post_quantum or plan.kex not in algorithms
    certificates = all(cert.post_quantum for cert in plan.certs.values())
    levels = [each.level or 0 for each in algorithms if each.post_quantum]
    weak = dict.fromkeys(each.name for each in algorithms if each.standing == "known-weakness")
    fresh = profile.exchanges_keys and profile.reconnect != "carry-on" and not profile.reuse_kex_key
    return Security(
        tier=TIERS[2 * keys + certificates],
        level=min(levels, default=0),
        weakness=", ".join(weak),
        forward_secrecy=fresh,
        mutual=profile.mutual or profile.psk,
    )
