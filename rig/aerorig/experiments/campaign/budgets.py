"""Time budgets, and whether a configuration's runs show that it meets one."""

from collections.abc import Sequence
from typing import Literal

from aerorig import shipped
from aerorig.errors import UsageError
from aerorig.experiments.campaign.statistics import percentile
from aerorig.settings import Settings, unknown
from aerorig.user_files import TomlFile

Finding = Literal["met", "missed", "undecided"]

_DEFAULTS = {"hf": "rcp-400", "satellite": "rcp-240", "iridium": "rcp-240"}
_OTHERWISE = "cpdlc-europe"


class Budget(Settings):
    title: str
    source: str
    nominal_s: float
    """For 95 % of transactions."""
    expiry_s: float
    expiry_share: float = 0.999


def budget_for(link: str, chosen: dict[str, str]) -> Budget:
    source = TomlFile(shipped.FIXTURES / "budgets.toml")
    budgets = source.values
    name = chosen.get(link, _DEFAULTS.get(link, _OTHERWISE))
    if name not in budgets:
        raise UsageError(unknown("budget", name, budgets))
    return source.validate(Budget, budgets[name], [name])


def judge(ordered_s: Sequence[float], fraction: float, limit_s: float) -> Finding:
    """Say what the runs show with 95 % confidence, which may be nothing."""
    estimate = percentile(ordered_s, fraction)
    if estimate.high is not None and estimate.high <= limit_s:
        return "met"
    if estimate.low is not None and estimate.low > limit_s:
        return "missed"
    return "undecided"
