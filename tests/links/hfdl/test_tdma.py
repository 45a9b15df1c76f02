"""What a listener on the channel sees when nothing is lost."""

import itertools

import pytest

from aerorig.core.ids import AIRCRAFT, GROUND
from aerorig.links.hfdl.layer import HfdlLayer
from aerorig.links.hfdl.modes import largest_pdu
from aerorig.links.hfdl.spdu import RANDOM_ACCESS, UPLINK, Acknowledgement
from aerorig.links.station import Notice, Transmit
from tests.links.hfdl import driving as hf


def busy_link(layer, **options):
    """Both sides send a long flight at once."""
    link = hf.logged_on(layer, **options)
    packets = hf.packets_of([1, 1200, 276, 3000, 40, 1200])
    link.send(AIRCRAFT, *packets)
    link.send(GROUND, *reversed(packets))
    assert link.run_until(lambda: hf.is_idle(link), 30_000)
    assert link.delivered(GROUND) == packets
    assert link.delivered(AIRCRAFT) == packets[::-1]
    return link


@pytest.mark.parametrize("rate", hf.RATES)
@pytest.mark.parametrize(("lead_s", "load"), [(0, 0), (0.3, 0.4), (4, 0), (2, 0.8)])
def test_every_burst_keeps_to_its_slots_and_rate(rate, lead_s, load):
    delay_s = 0.02
    link = busy_link(HfdlLayer(rate=rate, load=load), lead_s=lead_s, delay_s=delay_s, seed=rate)
    owners = hf.assignments(link, hf.squitters(link))
    origin_s = link.bursts[0].transmit.start_s
    for burst in link.bursts:
        sent, slot = burst.transmit, hf.slot_of(link, burst)
        late_s = delay_s if burst.sender == AIRCRAFT else 0
        assert sent.start_s == pytest.approx(origin_s + slot * hf.SLOT_S + late_s, abs=1e-9)
        assert len(sent.frames[0]) <= largest_pdu(sent.bit_rate, sent.slots)
        if hf.is_squitter(burst):
            assert (slot % 13, sent.bit_rate, sent.slots) == (0, 300, 1)
            continue
        assert sent.bit_rate == rate
        assert (len(sent.frames[0]) > largest_pdu(rate, 1)) == (sent.slots == 2)
        used = [owners[each] for each in range(slot, slot + sent.slots)]
        if burst.sender == GROUND:
            assert used == [UPLINK] * sent.slots
        else:
            assert used in ([RANDOM_ACCESS], [hf.pdu_of(burst).aircraft_id] * sent.slots)
    in_order = sorted(link.bursts, key=lambda burst: burst.transmit.start_s)
    assert all(a.end_s + delay_s < b.transmit.start_s for a, b in itertools.pairwise(in_order))
    assert hf.resent(link) == 0
    assert not link.seen(AIRCRAFT, Notice) + link.seen(GROUND, Notice)


def test_squitters_count_the_frames():
    link = hf.start()
    hf.wait(link, 10 * hf.FRAME_S)
    bursts = hf.squitters(link)[:10]
    first = hf.pdu_of(bursts[0]).frame_index
    assert [hf.slot_of(link, burst) for burst in bursts] == list(range(0, 130, 13))
    assert [hf.pdu_of(b).frame_index for b in bursts] == [(first + n) % 2700 for n in range(10)]


def test_the_seed_fixes_the_run_and_draws_its_place_in_the_frame():
    assert busy_link(HfdlLayer(load=0.3)).bursts == busy_link(HfdlLayer(load=0.3)).bursts
    starts = [hf.logged_on(seed=seed).bursts[0].transmit.start_s for seed in range(60)]
    assert {int(start_s // 4) for start_s in starts} >= set(range(8))
    assert max(starts) < 32.05


def test_bursts_are_handed_over_just_before_the_lead():
    link = busy_link(HfdlLayer(prepare_s=0.1), lead_s=0.7)
    for outputs in link.outputs.values():
        ahead = [out.start_s - time_s for time_s, out in outputs if isinstance(out, Transmit)]
        assert ahead == pytest.approx([0.8] * len(ahead))


def test_a_slot_that_the_host_is_too_late_for_is_logged_and_left():
    ground = HfdlLayer().stations(1, 0.1)[GROUND]
    ground.connect(0)
    (notice,) = ground.poll(ground.deadline_s + 0.06)
    assert notice == Notice("slot missed", {"slot": 0, "late_s": pytest.approx(0.06)})


def test_a_downlink_is_acknowledged_by_two_squitters():
    link = hf.logged_on()
    hf.carry(link, AIRCRAFT, [300])
    assert not hf.is_idle(link)
    hf.wait(link, 5 * hf.FRAME_S)
    assert hf.is_idle(link)
    burst = hf.mpdus(link, AIRCRAFT)[-1]
    wanted = Acknowledgement(hf.pdu_of(burst).aircraft_id, 0b11)
    offsets = [*range(-28, -26), *range(-25, -13), *range(-12, -2)]
    reported = [
        hf.slot_of(link, squitter) + offset
        for squitter in hf.squitters(link)
        for offset, ack in zip(offsets, hf.pdu_of(squitter).acknowledgements, strict=True)
        if ack == wanted
    ]
    assert reported == [hf.slot_of(link, burst)] * 2


def test_reserved_slots_come_with_the_squitter_after_the_request():
    link = hf.logged_on()
    hf.carry(link, AIRCRAFT, [2000])
    _, request, *rest = hf.mpdus(link, AIRCRAFT)
    next_squitter = (hf.slot_of(link, request) // 13 + 1) * 13
    assert hf.assignments(link, hf.squitters(link))[hf.slot_of(link, request)] == RANDOM_ACCESS
    assert hf.pdu_of(request).requested_slots == 4
    assert [(hf.slot_of(link, b) - next_squitter, b.transmit.slots) for b in rest] == [
        (3, 2),
        (5, 2),
    ]


@pytest.mark.parametrize("rate", hf.RATES)
@pytest.mark.parametrize(("sender", "slots_a_frame"), [(AIRCRAFT, 11), (GROUND, 10)])
def test_a_long_flight_fills_its_bursts_and_frames(rate, sender, slots_a_frame):
    link = hf.logged_on(HfdlLayer(rate=rate))
    hf.carry(link, sender, [276] * (rate // 15))
    middle = [b for b in hf.mpdus(link, sender) if 42 <= hf.slot_of(link, b) < 42 + 5 * 13]
    assert sum(burst.transmit.slots for burst in middle) == 5 * slots_a_frame
    for sent in (burst.transmit for burst in middle):
        # What is left over is too small for another segment.
        assert largest_pdu(rate, sent.slots) - len(sent.frames[0]) <= 9
    assert all(RANDOM_ACCESS in hf.pdu_of(burst).assignments for burst in hf.squitters(link))


@pytest.mark.parametrize("load", [0, 0.1, 0.45, 0.7, 0.95])
def test_other_traffic_takes_its_share(load):
    # With no standing uplink slots and an idle link, every slot not open to all is other traffic's.
    link = hf.logged_on(HfdlLayer(load=load, standing_uplink_slots=0, load_uplink_share=0.25))
    before = len(hf.squitters(link))
    hf.wait(link, 400 * hf.FRAME_S)
    owners = list(hf.assignments(link, hf.squitters(link)[before:]).values())
    assert 1 - owners.count(RANDOM_ACCESS) / len(owners) == pytest.approx(load, abs=0.002)
    assert owners.count(UPLINK) / len(owners) == pytest.approx(load / 4, abs=0.02)


@pytest.mark.parametrize("sender", [AIRCRAFT, GROUND])
@pytest.mark.parametrize("uplink_share", [0, 1])
def test_other_traffics_slots_are_not_to_be_had(sender, uplink_share):
    link = hf.logged_on(HfdlLayer(load=0.5, load_uplink_share=uplink_share))
    hf.carry(link, sender, [30_000])
    used = sum(burst.transmit.slots for burst in link.bursts if not hf.is_squitter(burst))
    assert 0.35 < used / (12 * len(hf.squitters(link))) <= 5 / 12


def test_the_largest_packet_and_a_stream_longer_than_its_numbers():
    for sender in (AIRCRAFT, GROUND):
        link = hf.logged_on()
        hf.carry(link, sender, [65_535, 1, 65_535, 5000])
        assert hf.resent(link) == 0


@pytest.mark.parametrize("size", [0, 65_536])
def test_a_packet_of_impossible_size_is_refused(size):
    with pytest.raises(ValueError, match="1 to 65535 octets"):
        hf.start().send(AIRCRAFT, bytes(size))
