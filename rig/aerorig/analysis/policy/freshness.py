"""Finds a random or a key share that a side has used in more than one handshake."""

from collections.abc import Iterator

from aerorig.analysis.policy.breaches import Breach
from aerorig.analysis.policy.policy import Policy
from aerorig.core.ids import SIDES, Side
from aerorig.wire.readings import Terms

_DRAWN = slice(4, 24)
"""Before it a random may hold the time, and after it a server's mark against downgrades."""
_END_BYTES = 32
"""A hybrid's share is two shares joined, so its two ends are compared apart."""


class Freshness:
    """Is given handshakes one after another."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._first_use: dict[bytes, str] = {}

    def repeats(self, terms: Terms, name: str) -> list[Breach]:
        """`name` is how a later breach refers to this handshake."""
        found = []
        for side in SIDES:
            values = dict(self.values(terms, side))
            for value, what in values.items():
                if earlier := self._first_use.get(side.encode() + value):
                    found.append(Breach("freshness", side, f"repeated the {what} of {earlier}"))
            for value in values:
                self._first_use.setdefault(side.encode() + value, name)
        return list(dict.fromkeys(found))

    def values(self, terms: Terms, side: Side) -> Iterator[tuple[bytes, str]]:
        """Give what must be new in each of a side's handshakes, and what it is."""
        shares = [terms.shares[side]]
        if side == "client":
            yield from ((offer.random[_DRAWN], "random") for offer in terms.offers)
            shares += (share for offer in terms.offers for share in offer.shares.values())
        elif terms.hello and not terms.hello.is_retry:
            yield terms.hello.random[_DRAWN], "random"
        for share in filter(None, shares) if self._policy.file.freshness.key_shares else ():
            yield from ((end, "key share") for end in (share[:_END_BYTES], share[-_END_BYTES:]))
