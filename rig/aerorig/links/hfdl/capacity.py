"""How many octets of the stream fit in how many slots."""

from collections.abc import Collection
from dataclasses import dataclass

from aerorig.links.hfdl.modes import largest_pdu
from aerorig.links.hfdl.slots import starts_pair
from aerorig.links.hfdl.userdata import LARGEST_SEGMENT, SEGMENT_OVERHEAD


@dataclass(frozen=True)
class Capacity:
    rate: int
    mpdu_overhead: int

    def room(self, slots: int) -> int:
        """Give the octets that a burst has for LPDUs and their size octets."""
        return largest_pdu(self.rate, slots) - self.mpdu_overhead

    def of_burst(self, slots: int) -> int:
        full, rest = divmod(self.room(slots), LARGEST_SEGMENT + SEGMENT_OVERHEAD)
        return full * LARGEST_SEGMENT + max(rest - SEGMENT_OVERHEAD, 0)

    def of_count(self, slots: int) -> int:
        """Give the capacity of so many slots, given in pairs as far as they go."""
        return slots // 2 * self.of_burst(2) + slots % 2 * self.of_burst(1)

    def of_slots(self, held: Collection[int]) -> int:
        pairs = sum(starts_pair(slot, held) for slot in held)
        return pairs * self.of_burst(2) + (len(held) - 2 * pairs) * self.of_burst(1)

    def slots_for(self, octets: int) -> int:
        """Give the least count of slots that holds so many octets."""
        pairs, rest = divmod(max(octets, 0), self.of_burst(2))
        return 2 * pairs + (rest > 0) + (rest > self.of_burst(1))
