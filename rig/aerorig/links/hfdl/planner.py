"""The ground station's scheduler: what each free slot of a round is for."""

import random
from dataclasses import dataclass

from aerorig.links.hfdl.parameters import HfdlParameters
from aerorig.links.hfdl.slots import ROUND, starts_pair


@dataclass(frozen=True)
class SlotPlan:
    """Free slots that are in neither list are open for random access."""

    uplink: list[int]
    reserved: list[int]


def usable_slots(parameters: HfdlParameters, free: int) -> int:
    """Give how many of a round's free slots may be taken from random access."""
    return max(free - max(parameters.random_access_slots * free // len(ROUND), 1), 0)


def plan_round(
    parameters: HfdlParameters, free: list[int], uplink: int, downlink: int, rng: random.Random
) -> SlotPlan:
    """Meet both directions' demands for slots, earliest first, or share what there is evenly.

    Uplinks go first, so that the aircraft's burst can acknowledge them in the same round.
    """
    usable = usable_slots(parameters, len(free))
    downlink = min(downlink, max(usable - uplink, usable // 2))
    uplink = min(uplink, usable - downlink)
    standing = min(max(parameters.standing_uplink_slots - uplink, 0), usable - uplink - downlink)
    pool = _Pool(free)
    uplink_slots, reserved_slots = pool.take(uplink), pool.take(downlink)
    # A fixed place would favour the exchanges that happen to fall in step with it.
    rng.shuffle(pool.pairs)
    return SlotPlan(sorted(uplink_slots + pool.take(standing)), sorted(reserved_slots))


class _Pool:
    """Hands slots out in pairs, since a two-slot burst holds more than two of one slot."""

    def __init__(self, free: list[int]) -> None:
        self.pairs = [slot for slot in free if starts_pair(slot, free)]
        self._singles = [slot for slot in free if not {slot, slot - 1} & set(self.pairs)]

    def take(self, count: int) -> list[int]:
        taken = []
        for _ in range(count // 2):
            first = self.pairs.pop(0)
            taken += [first, first + 1]
        if count % 2:
            if not self._singles:
                first = self.pairs.pop(0)
                self._singles = [first, first + 1]
            taken.append(self._singles.pop(0))
        return taken
