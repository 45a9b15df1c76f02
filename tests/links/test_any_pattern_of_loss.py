"""Losses that are chosen, not drawn at a rate: any set of bursts, and then perhaps all the rest."""

import itertools

import pytest
from hypothesis import given, settings, strategies as st

from aerorig.core.ids import AIRCRAFT, GROUND
from tests.links.hfdl import driving as hf
from tests.links.vdl2 import channel as vhf

LINKS = pytest.mark.parametrize("start", [vhf.start, hf.start], ids=["vhf", "hf"])


def carry(start, lost, seed=1, silenced=()):
    """Say whether everything arrived. If not, the link must have been reported down."""
    fates = iter(lost)

    def survivors(burst):
        is_lost = next(fates, burst.sender in silenced)
        return () if is_lost else burst.transmit.frames

    link = start(seed=seed, survivors=survivors)
    packets = hf.packets_of([1200, 1, 300] * 2)
    sent = {AIRCRAFT: packets[:3], GROUND: packets[3:]}
    for name, flight in sent.items():
        link.send(name, *flight)
    assert link.run_until(lambda: hf.is_idle(link) or link.went_down(), 1e5)
    hf.wait(link, 100)
    arrived = {name: link.delivered(hf.PEER[name]) for name in sent}
    for name, flight in sent.items():
        assert arrived[name] == (flight[: len(arrived[name])] if link.went_down() else flight)
    return arrived == sent


@LINKS
def test_every_pair_of_early_bursts_can_be_lost(start):
    for pair in itertools.combinations(range(12), 2):
        assert carry(start, [number in pair for number in range(12)]), pair


@LINKS
@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.lists(st.booleans(), max_size=60),
    st.integers(0, 2**32),
    st.sets(st.sampled_from([AIRCRAFT, GROUND])),
)
def test_packets_arrive_once_and_in_order_or_the_link_goes_down(start, lost, seed, silenced):
    carry(start, lost, seed, silenced)
