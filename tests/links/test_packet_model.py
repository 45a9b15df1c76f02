import itertools
from random import Random
from statistics import mean

import pytest

from aerorig.core.ids import AIRCRAFT, GROUND
from aerorig.links.loss import Loss
from aerorig.links.packet import PacketLayer, Pipe
from aerorig.links.station import DtlsFlight


@pytest.mark.parametrize(("mean_run", "expected_run"), [(None, 1 / 0.8), (1, 1), (5, 5)])
def test_loss_has_its_share_and_its_runs(mean_run, expected_run):
    loss = Loss(0.2, mean_run, Random(1))
    fates = [loss.next_is_lost() for _ in range(100_000)]
    runs = [len(list(run)) for lost, run in itertools.groupby(fates) if lost]

    assert mean(fates) == pytest.approx(0.2, abs=0.01)
    assert mean(runs) == pytest.approx(expected_run, rel=0.05)


def test_packets_queue_at_each_directions_rate():
    layer = PacketLayer(rate=8000, rate_to_aircraft=80_000, delay_s=0.5)
    down, up = (Pipe(layer, sender, Random(1)) for sender in (AIRCRAFT, GROUND))

    assert [down.send(1000, 2.0).arrival_s for _ in range(2)] == [3.5, 4.5]
    assert up.send(1000, 2.0).arrival_s == 2.6


def test_a_packet_past_the_mtu_is_fragmented_as_ipv6_does():
    layer = PacketLayer(rate=8 * 1000, link_mtu=1280)

    assert [layer.fragments(size) for size in (1280, 1281, 2504, 2505)] == [1, 2, 2, 3]
    assert layer.sending_s(AIRCRAFT, 2504) == 2 * 1280 / 1000


@pytest.mark.parametrize("reorder", [0, 0.2])
def test_only_reordering_changes_the_order_and_the_bound_holds(reorder):
    layer = PacketLayer(jitter_s=0.05, reorder=reorder)
    pipe = Pipe(layer, AIRCRAFT, Random(1))
    arrivals_s = [pipe.send(500, 0.0).arrival_s for _ in range(200)]

    assert (arrivals_s == sorted(arrivals_s)) == (reorder == 0)
    assert max(arrivals_s) <= layer.delivery_bound_s(DtlsFlight(AIRCRAFT, (500,) * 200), 0.0)
