"""Handshakes under each preset of equipment and conditions, and in connectionless mode."""

import pytest

from aerorig.events import BurstSent, DatagramLost, DatagramSent
from tests.links.field import BareLink

EQUIPMENT = pytest.mark.parametrize("equipment", ["deployed", "ideal"])


def test_results_and_the_log_state_the_presets_and_what_overrides_them(prepare):
    session = prepare("vhf", {"conditions": "operational", "poll": True, "window": 4})
    result, logged = session.measure(), session.record.start.link

    assert (result.equipment, result.conditions) == ("deployed", "operational")
    assert (result.overrides, result.load) == ({"poll": True}, 0.3)
    assert (logged["equipment"], logged["conditions"]) == ("deployed", "operational")
    assert logged["frame_octets"] == 251


def test_a_first_contact_on_another_link_has_the_same_presets(prepare):
    presets = {"equipment": "ideal", "conditions": "operational"}
    session = prepare("hf", presets, ticket=True, reconnect="resume", first_contact_link="vhf")

    assert (session.configuration.link.name, session.configuration.link.presets) == ("vhf", presets)


@EQUIPMENT
@pytest.mark.parametrize("conditions", ["quiet", "operational"])
@pytest.mark.parametrize(
    ("link", "settings"),
    [
        ("vhf", {}),
        ("vhf", {"connectionless": True}),
        ("vhf", {"ground_delay_s": 5, "headers": "compressed"}),
        ("hf", {}),
        ("iridium", {}),
    ],
)
def test_dtls_resends_nothing_unless_a_datagram_is_lost(
    handshake, link, settings, equipment, conditions
):
    on_link = settings | {"equipment": equipment, "conditions": conditions}
    results = [handshake(link, on_link, seed=seed, kex="ML-KEM-512") for seed in range(3)]
    loss_free = [each for each in results if not each.datagrams_lost]

    assert [each.error for each in results] == [None] * 3
    assert {(each.retransmitted_bytes, each.timer_expiries) for each in loss_free} == {(0, 0)}
    if conditions == "quiet":
        assert {(each.frames_resent, each.datagrams_lost) for each in results} == {(0, 0)}


def test_without_a_connection_dtls_recovers_what_noise_loses(handshake):
    results = [
        handshake("vhf", {"connectionless": True, "snr_db": 14.3}, seed=seed) for seed in range(10)
    ]

    assert [each.error for each in results] == [None] * 10
    assert {each.datagrams_lost > 0 for each in results} == {True, False}
    for each in results:
        assert each.frames_resent == 0
        assert (each.retransmitted_bytes > 0) == (each.datagrams_lost > 0) == (each.frames_lost > 0)


def test_without_a_connection_each_datagram_arrives_or_is_logged_as_lost(bench):
    link = BareLink(bench, "vhf", {"connectionless": True, "snr_db": 13.5}, seed=1)
    sent = [bytes([number]) * 400 for number in range(60)]
    link.carry("client", *sent)
    lost = {each.datagram - 1 for each in link.record.of(DatagramLost)}

    assert 0 < len(lost) < 60
    assert link.inbox["server"] == [each for at, each in enumerate(sent) if at not in lost]


def test_a_hosts_lead_adds_no_collisions_with_other_traffic(handshake):
    def share_lost(**settings):
        on_link = {"load": 0.3, "tx_lead_s": 0.1} | settings
        results = [handshake("vhf", on_link, seed=seed, kex="X25519") for seed in range(8)]
        return sum(each.frames_lost for each in results) / sum(each.frames for each in results)

    assert share_lost() < 0.1 < 0.25 < share_lost(foresee_load=False)


def test_the_ground_network_delays_each_flight_once(handshake):
    near, far = (handshake("packet", {"ground_delay_s": each_s}) for each_s in (0, 0.7))

    assert far.link_s - near.link_s == pytest.approx(4 * 0.7, abs=1e-5)


def test_processing_keeps_datagrams_in_order(bench):
    link = BareLink(bench, "packet", {"aircraft_processing_s": 1}, seed=1)
    sent = [bytes([number]) for number in range(100)]

    assert 1.9 < link.carry("server", *sent) < 2.1
    assert link.inbox["client"] == sent


@pytest.mark.parametrize(("equipment", "larger"), [("deployed", 3), ("ideal", 1)])
def test_each_compressed_flow_starts_with_larger_headers(bench, equipment, larger):
    link = BareLink(bench, "packet", {"equipment": equipment, "headers": "compressed"}, seed=1)
    for side, flow in (("client", 0), ("server", 0), ("client", 1)):
        for _ in range(5):
            link.link.send(side, b"data", flow=flow)
    link.wait(1)

    charged = [51] * larger + [4] * (5 - larger)
    assert [each.header_bytes for each in link.record.of(DatagramSent)] == charged * 3
    bits = [1e6 * (each.end_s - each.start_s) for each in link.record.of(BurstSent)]
    assert bits == pytest.approx([8 * (size + 4) for size in charged * 3])
    assert link.inbox == {"client": [b"data"] * 5, "server": [b"data"] * 10}


@pytest.mark.parametrize(
    ("name", "settings", "released_s"),
    [
        ("vhf", {}, 3.323381),
        ("vhf", {"load": 0.4, "snr_db": 15}, 4.325405),
        ("hf", {}, 177.142201),
        ("hf", {"rate": "adaptive", "load": 0.3}, 307.542201),
        ("satellite", {}, 1.798723),
    ],
)
def test_ideal_equipment_gives_the_first_releases_times(bench, name, settings, released_s):
    link = BareLink(bench, name, settings | {"equipment": "ideal"}, seed=7)
    link.carry("client", bytes(1200), bytes(300))
    link.carry("server", *[bytes(1200)] * 8)

    assert link.scheduler.now_s == pytest.approx(released_s, abs=1e-4)
