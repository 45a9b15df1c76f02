"""Measures and verifies post-quantum DTLS over aeronautical radio links.

These names are the Python API: see docs/tasks/python.md. Each is imported when it is first
used: pytest imports this package, and so does a link's plug-in while the bench is being imported.
"""

from importlib import import_module
from typing import TYPE_CHECKING

_NAMES = {
    "analysis.captured_result": "CapturedResult",
    "analysis.airspace.result": "AirspaceResult",
    "analysis.checks": "Checks",
    "analysis.picks": "pick",
    "analysis.result": "HandshakeResult",
    "api.airspace": "run_airspace",
    "api.bench": "ScriptedBench open_bench",
    "api.campaigns": "FinishedCampaign run_campaign",
    "api.captures": "analyse",
    "api.tables": "load_runs load_summary",
    "bench.link_settings": "PacketLink RadioLink",
    "core.errors": "BenchError CheckFailedError LackingError UsageError",
    "protocols.dtls.faults.kinds": "Alter Corrupt Delay Duplicate Fade Fault Lose Reorder Restart "
    "Reverse",
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names.split()}

if TYPE_CHECKING:
    from aerorig.analysis.airspace.result import AirspaceResult as AirspaceResult
    from aerorig.analysis.captured_result import CapturedResult as CapturedResult
    from aerorig.analysis.checks import Checks as Checks
    from aerorig.analysis.picks import pick as pick
    from aerorig.analysis.result import HandshakeResult as HandshakeResult
    from aerorig.api.airspace import run_airspace as run_airspace
    from aerorig.api.bench import ScriptedBench as ScriptedBench, open_bench as open_bench
    from aerorig.api.campaigns import (
        FinishedCampaign as FinishedCampaign,
        run_campaign as run_campaign,
    )
    from aerorig.api.captures import analyse as analyse
    from aerorig.api.tables import load_runs as load_runs, load_summary as load_summary
    from aerorig.bench.link_settings import PacketLink as PacketLink, RadioLink as RadioLink
    from aerorig.core.errors import (
        BenchError as BenchError,
        CheckFailedError as CheckFailedError,
        LackingError as LackingError,
        UsageError as UsageError,
    )
    from aerorig.protocols.dtls.faults.kinds import (
        Alter as Alter,
        Corrupt as Corrupt,
        Delay as Delay,
        Duplicate as Duplicate,
        Fade as Fade,
        Fault as Fault,
        Lose as Lose,
        Reorder as Reorder,
        Restart as Restart,
        Reverse as Reverse,
    )
else:
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'aerorig' has no attribute {name!r}")
        return getattr(import_module(f"aerorig.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
