"""Other traffic, as slots that the ground station gives to others.

It takes its exact share, spread evenly over the frames, in pairs of slots drawn from the seed. A
frame with fewer than four slots left could not hold data, its acknowledgement and random access,
so above two thirds of load it leaves either four or none.
"""

import itertools
import math
import random
from collections.abc import Iterator

from aerorig.links.hfdl.slots import ROUND, assigned_slots
from aerorig.links.hfdl.spdu import UPLINK

OWN_IDS = range(1, 128)
"""What the rig's aircraft can be given at logon."""
_OTHER_IDS = range(128, 254)
_FEWEST_FREE = 4


def _mean_free(load: float) -> float:
    return len(ROUND) * (1 - load)


def frames_between_openings(load: float) -> int:
    """Give the most frames from one round that has free slots to the next."""
    return math.ceil(_FEWEST_FREE / _mean_free(load))


def leanest_rounds(load: float) -> Iterator[tuple[int, int]]:
    """Give frame (from 0) and free slots of the open rounds, in the worst order they can have."""
    mean = _mean_free(load)
    for count in itertools.count(1):
        if mean < _FEWEST_FREE:
            yield math.ceil(count * _FEWEST_FREE / mean) - 1, _FEWEST_FREE
        else:
            yield count - 1, math.floor(count * mean) - math.floor((count - 1) * mean)


class OtherSlotUse:
    def __init__(self, load: float, uplink_share: float, rng: random.Random) -> None:
        self._mean_free = _mean_free(load)
        self._step = _FEWEST_FREE if self._mean_free < _FEWEST_FREE else 1
        self._uplink_share = uplink_share
        self._rng = rng
        self._credit = rng.randrange(1024) / 1024 * self._step

    def take(self, frame: int) -> dict[int, int]:
        """Give the slots that it takes of the next round, with their assignments."""
        self._credit += self._mean_free
        free = int(self._credit // self._step) * self._step
        self._credit -= free
        slots = assigned_slots(frame)
        pairs = [slots[index : index + 2] for index in range(0, len(slots), 2)]
        self._rng.shuffle(pairs)
        taken: list[tuple[int, int]] = []
        for pair in pairs:
            is_uplink = self._rng.random() < self._uplink_share
            owner = UPLINK if is_uplink else self._rng.choice(_OTHER_IDS)
            taken += [(slot, owner) for slot in pair]
        return dict(taken[free:])
