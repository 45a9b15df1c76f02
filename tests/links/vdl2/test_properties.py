"""What holds for any parameters, any traffic and any loss."""

from random import Random

import pytest
from hypothesis import given, reject, settings, strategies as st

from aerorig.bench.links import Links
from aerorig.core.errors import UsageError
from aerorig.core.ids import AIRCRAFT, GROUND
from aerorig.links.fcs import fcs
from aerorig.links.station import Delivered, DtlsFlight, LinkDown
from aerorig.links.vdl2.layer import Vdl2Layer
from tests.links.vdl2.channel import PEER, carry, linked, notices, packets, resent, settle, start

seeds = st.integers(0, 2**32)
leads_s = st.sampled_from([0.0, 0.02, 0.3])
sizes = st.lists(st.integers(1, 6000), min_size=1, max_size=10)


@st.composite
def layers(draw, **more):
    choices = {
        "frame_octets": st.sampled_from([143, 251, 2063]),
        "window": st.integers(1, 4),
        "poll": st.booleans(),
        "acknowledge_full_window": st.booleans(),
        "transmissions": st.integers(1, 15),
        "t1_min_s": st.sampled_from([0, 20]),
        "t2_s": st.sampled_from([0.025, 10]),
        "persistence": st.sampled_from([1 / 256, 0.5, 1]),
        "access_tries": st.sampled_from([1, 10, 2000]),
        "tm1_s": st.sampled_from([0.0005, 0.02]),
        "transmit_turnaround_s": st.sampled_from([0, 0.1]),
        "receive_turnaround_s": st.sampled_from([0, 0.1]),
    }
    equipment = {"equipment": st.sampled_from(["deployed", "ideal"])}
    try:
        return Links().choose(
            "vhf", draw(st.fixed_dictionaries(equipment, optional=choices | more))
        )
    except UsageError:
        reject()


def contended_layers():
    conditions = st.sampled_from(["quiet", "operational"])
    return layers(frames_per_burst=st.integers(1, 4), conditions=conditions)


def random_loss(seed, burst_loss, frame_loss):
    random = Random(seed)

    def survivors(burst):
        if random.random() < burst_loss:
            return []
        return [frame for frame in burst.transmit.frames if random.random() >= frame_loss]

    return survivors


@settings(derandomize=True, deadline=None, max_examples=200)
@given(contended_layers(), seeds, leads_s, sizes, sizes, *[st.sampled_from([0, 0.1, 0.4, 0.9])] * 2)
def test_packets_arrive_once_and_in_order_or_the_link_goes_down(
    layer, seed, lead_s, down, up, burst_loss, frame_loss
):
    survivors = random_loss(seed, burst_loss, frame_loss)
    link = start(layer, seed=seed, lead_s=lead_s, survivors=survivors)
    both = packets(*down, *up)
    sent = {AIRCRAFT: both[: len(down)], GROUND: both[len(down) :]}
    for name, flight in sent.items():
        link.send(name, *flight)
    stations = link.stations

    def ended():
        # A ground station that has never heard of the link has none to report down.
        return stations[AIRCRAFT].idle and (stations[GROUND].idle or not link.outputs[GROUND])

    assert link.run_until(ended, 1e5)
    for name, flight in sent.items():
        arrived = link.delivered(PEER[name])
        assert arrived == flight[: len(arrived)]
        reporter = name if link.outputs[name] else AIRCRAFT
        assert arrived == flight or link.seen(reporter, LinkDown)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(seeds, st.sampled_from([0.2, 0.5]), leads_s)
def test_no_packet_is_repeated_or_spliced_across_new_links(seed, loss, lead_s):
    layer = Vdl2Layer(transmissions=2, frame_octets=143)
    link = start(layer, seed=seed, lead_s=lead_s, survivors=random_loss(seed, loss, 0.1))
    sent = packets(*[300] * 80)
    for step in range(40):
        link.give(AIRCRAFT, "connect")
        link.send(AIRCRAFT, sent[step])
        link.send(GROUND, sent[40 + step])
        link.run_until(lambda: False, 4)
    assert link.went_down()
    for name in PEER:
        order = [sent.index(packet) for packet in link.delivered(name)]
        assert order == sorted(set(order))


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    layers(connectionless=st.booleans()),
    seeds,
    leads_s,
    st.lists(sizes, min_size=2, max_size=3),
    st.booleans(),
)
def test_turns_on_a_clean_channel_resend_nothing_and_keep_the_bound(
    layer, seed, lead_s, flights, all_ones
):
    link, sender = linked(layer, seed=seed, lead_s=lead_s), AIRCRAFT
    for flight in flights:
        content = [b"\xff" * size for size in flight] if all_ones else packets(*flight)
        bound_s = layer.delivery_bound_s(DtlsFlight(sender, tuple(flight)), lead_s)
        assert carry(link, sender, content) <= bound_s
        sender = PEER[sender]
    settle(link)
    assert resent(link) == 0
    assert notices(link, AIRCRAFT) == notices(link, GROUND) == []


@settings(derandomize=True, deadline=None, max_examples=100)
@given(contended_layers(), seeds, leads_s, sizes)
def test_with_contention_a_flight_keeps_the_bound_unless_the_link_fails(
    layer, seed, lead_s, flight
):
    link = start(layer, seed=seed, lead_s=lead_s)
    assert link.run_until(lambda: link.is_up() or link.went_down(), layer.setup_bound_s(lead_s))
    if not link.went_down():
        time_s = carry(link, AIRCRAFT, packets(*flight))
        bound_s = layer.delivery_bound_s(DtlsFlight(AIRCRAFT, tuple(flight)), lead_s)
        assert time_s is None or time_s <= bound_s


@pytest.mark.parametrize(
    ("load", "flight", "runs", "slack"),
    [
        (0, (1,), 400, 2),
        (0, (1200,) * 8, 50, 2),
        (0, (228,) * 6140, 1, 1.25),
        (0, (65_000,) * 22, 2, 1.25),
        (0.3, (1200,) * 8, 100, 8),
        (0.3, (65_000,) * 22, 1, 4),
        (0.7, (1200,) * 8, 30, 8),
    ],
)
def test_the_bound_is_true_and_near_the_slowest_run(load, flight, runs, slack):
    layer, times_s = Vdl2Layer(load=load), []
    for seed in range(runs):
        link = linked(layer, seed=seed)
        carry(link, AIRCRAFT, packets(1200, 400))
        times_s.append(carry(link, GROUND, packets(*flight)))
    assert (
        max(times_s) <= layer.delivery_bound_s(DtlsFlight(GROUND, flight), 0) < slack * max(times_s)
    )


@pytest.mark.parametrize("equipment", ["deployed", "ideal"])
@pytest.mark.parametrize("conditions", ["quiet", "operational"])
@pytest.mark.parametrize("connectionless", [False, True])
def test_under_each_preset_flights_keep_the_bound(equipment, conditions, connectionless):
    """Collisions can cost a connectionless link packets, but none arrives after the bound."""
    presets = {"equipment": equipment, "conditions": conditions}
    layer, arrivals = Links().choose("vhf", presets | {"connectionless": connectionless}), 0
    for seed in range(15):
        link = linked(layer, seed=seed)
        for sender, flight in ((AIRCRAFT, (1200, 400)), (GROUND, (1200,) * 6), (AIRCRAFT, (90,))):
            limit_s = link.now_s + layer.delivery_bound_s(DtlsFlight(sender, flight), 0)
            before, sent = len(link.delivered(PEER[sender])), packets(*flight)
            link.send(sender, *sent)
            link.run_until(lambda station=link.stations[sender]: station.idle, 3600)
            link.run_until(lambda: False, 0.01)
            outputs = [(at, o) for at, o in link.outputs[PEER[sender]] if isinstance(o, Delivered)]
            arrived = [output.packet for at, output in outputs[before:] if at <= limit_s]
            assert len(arrived) == len(outputs) - before
            may_lose = connectionless and conditions == "operational"
            assert arrived == [each for each in sent if each in arrived or not may_lose]
            arrivals += len(arrived)
    assert arrivals > 0.8 * 15 * 9


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.tuples(st.booleans(), st.binary(max_size=24)), max_size=12), st.booleans())
def test_arbitrary_frames_never_raise_or_hang(junk, connectionless):
    link = linked(Vdl2Layer(connectionless=connectionless))
    addresses = link.bursts[0].transmit.frames[0][:8]
    link.send(GROUND, *packets(3000))
    for addressed, octets in junk:
        frame = addresses + octets + fcs(addresses + octets) if addressed else octets
        link.give(GROUND, "receive", [frame], link.now_s)
        link.run_until(lambda: False, 0.2)
    assert link.run_until(lambda: link.stations[GROUND].idle, 3600)
