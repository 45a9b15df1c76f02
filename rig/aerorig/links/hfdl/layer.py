"""The HF link, as the rest of the rig sees it."""

import random

from aerorig.core.errors import UsageError
from aerorig.core.ids import AIRCRAFT, GROUND
from aerorig.links.hfdl.parameters import HfdlParameters
from aerorig.links.station import DtlsFlight, Station

LONGEST_LEAD_S = 4.0
"""A squitter ends 5 s before the first slot it assigns, and starts 5 s after the last it reports.
That must hold the lead, `prepare_s`, `decode_s` and the path's delay."""


class HfdlLayer(HfdlParameters):
    """HFDL's TDMA link layer. Implements `aerorig.links.station.LinkLayer`."""

    def stations(self, seed: int, lead_s: float) -> dict[str, Station]:
        from aerorig.links.hfdl.adapters import SoleGround
        from aerorig.links.hfdl.aircraft import Aircraft

        _check_lead(lead_s)
        return {
            AIRCRAFT: Aircraft(self, lead_s, random.Random(f"hfdl {AIRCRAFT} {seed}")),
            GROUND: SoleGround(self, lead_s, random.Random(f"hfdl {GROUND} {seed}")),
        }

    def delivery_bound_s(self, flight: DtlsFlight, lead_s: float) -> float:
        from aerorig.links.hfdl import bounds

        _check_lead(lead_s)
        return bounds.delivery_bound_s(self, flight, lead_s)

    def setup_bound_s(self, lead_s: float) -> float:
        _check_lead(lead_s)
        return self.patience_s(self.logon_timeout_frames) + lead_s + self.prepare_s


def _check_lead(lead_s: float) -> None:
    if not 0 <= lead_s <= LONGEST_LEAD_S:
        raise UsageError(
            f"a transmit lead of {lead_s:g} s doesn't fit the HF frame, whose first assigned slot "
            f"starts 5 s after the squitter: use 0 to {LONGEST_LEAD_S:g} s"
        )
