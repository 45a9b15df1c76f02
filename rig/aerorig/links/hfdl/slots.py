"""The TDMA frame (ICAO Annex 10, Volume III, chapter 11), and its place on a station's clock.

Slots are numbered on from frame to frame: slot `s` of frame `f` is ``13 f + s``. A *round* is the
twelve slots that one squitter assigns, and has the number of that squitter's frame.
"""

import math
from collections.abc import Collection
from dataclasses import dataclass

from aerorig.links.hfdl.modes import burst_duration_s
from aerorig.links.station import Notice

FRAME_S = 32.0
SLOTS_PER_FRAME = 13
SLOT_S = FRAME_S / SLOTS_PER_FRAME
GUARD_S = SLOT_S - burst_duration_s(1)
"""The least time between the end of a burst and the end of its slot."""

ROUND = (3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 14, 15)
"""The slots that a squitter assigns, counted from its own."""
REPORTED = tuple(slot for slot in range(-28, -2) if slot % SLOTS_PER_FRAME)
"""The slots that it acknowledges: 11-12 of three frames ago, up to 10 of the last."""

ROUNDING_S = 1e-9


def assigned_slots(frame: int) -> list[int]:
    return [frame * SLOTS_PER_FRAME + offset for offset in ROUND]


def reported_slots(frame: int) -> list[int]:
    return [frame * SLOTS_PER_FRAME + offset for offset in REPORTED]


def round_of(slot: int) -> int:
    return (slot - ROUND[0]) // SLOTS_PER_FRAME


def starts_pair(slot: int, held: Collection[int]) -> bool:
    """Say whether a two-slot burst may start here. It takes slots 1-2, 3-4 and so on."""
    return slot % SLOTS_PER_FRAME % 2 == 1 and slot + 1 in held


@dataclass
class SlotClock:
    """Turns slot numbers into one station's times."""

    lead_s: float
    """A burst must be handed to the radio this long before it starts."""
    prepare_s: float
    """It is made this much earlier still, so that a late wake-up doesn't lose the slot."""
    origin_s: float = 0.0

    def align(self, slot: int, start_s: float) -> None:
        self.origin_s = start_s - slot * SLOT_S

    def start_s(self, slot: int) -> float:
        return self.origin_s + slot * SLOT_S

    def due_s(self, slot: int) -> float:
        """Give the time at which to make this slot's burst."""
        return self.start_s(slot) - self.lead_s - self.prepare_s

    def miss(self, slot: int, now_s: float) -> Notice | None:
        """Give None if the slot can still be met. A miss is the host's doing, so it is logged."""
        if now_s + self.lead_s <= self.start_s(slot) + ROUNDING_S:
            return None
        late_s = now_s - self.due_s(slot)
        return Notice("slot missed", {"slot": slot % SLOTS_PER_FRAME, "late_s": late_s})

    def nearest_slot(self, start_s: float) -> int:
        return round((start_s - self.origin_s) / SLOT_S)

    def last_ended(self, time_s: float) -> int:
        """Give the last slot whose burst has surely ended by then."""
        return math.floor((time_s + GUARD_S - self.origin_s) / SLOT_S) - 1
