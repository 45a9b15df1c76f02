"""The order of a result's labels, so that a summary can take the least of those it sums up."""

from collections.abc import Iterable, Sequence

PACKET_MODE = "packet-model"
MODES = (PACKET_MODE, "loopback", "virtual-radio", "radio")
PLACES = ("emulated", "local", "external", "board")
CLOCKS = ("simulated", "simulated+cpu", "wall")
"""Each of these three runs from the least real to the most."""

TIERS = ("classical", "post-quantum certificates only", "post-quantum keys", "fully post-quantum")
"""From weakest to strongest. Recorded traffic can be broken later, so keys count for more."""


def least(labels: Iterable[str | None], order: Sequence[str]) -> str | None:
    """Give the label that comes first in the order. One that it lacks comes before them all."""
    given = sorted(filter(None, labels))
    return min(given, key=lambda each: order.index(each) if each in order else -1, default=None)
