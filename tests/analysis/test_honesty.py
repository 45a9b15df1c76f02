"""A kit target's claims in DTLS 1.3, tried on OpenSSL's handshakes, whose claims are sound."""

import pytest

from aerorig.analysis.honesty import breaches
from aerorig.core.ids import SIDES
from aerorig.events import EndpointChanged, Told

TOLD = Told(mtu=1200, cookie=False, ticket=False, certificates=0)


@pytest.fixture
def as_kits(prepare):
    def as_kits(told=TOLD, **settings):
        handshake = prepare("packet", kex="X25519", cert="ECDSA-P256", **settings)
        assert handshake.measure().ok
        handshake.session.dtls.planned.expected.told = dict.fromkeys(SIDES, told)
        return handshake.session.dtls

    return as_kits


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"mutual": True, "cookie": True, "run": {"drop": frozenset({5, 7})}},
        {"psk": True},
        {"reconnect": "resume"},
        {"reconnect": "resume", "dtls": "1.2"},
        {"reconnect": "carry-on"},
    ],
)
def test_a_sound_handshake_has_no_breach(as_kits, settings):
    assert list(breaches(as_kits(**settings))) == []


@pytest.mark.parametrize(
    ("side", "words"),
    [
        ("client", "the client reported a session before the server had answered its Finished"),
        ("server", "the server reported a session before the client's Finished had come"),
    ],
)
def test_a_side_is_not_done_when_it_has_sent_its_own_finished(as_kits, side, words):
    dtls = as_kits()
    events = dtls.record.events
    claim = next(each for each in dtls.of(EndpointChanged) if each.side == side)
    finished = next(
        sent
        for sent, read in dtls.datagrams
        if sent.sender == side and "Finished" in read.message_names
    )
    events.remove(claim)
    events.insert(events.index(finished) + 1, claim)
    assert list(breaches(dtls)) == [words]


def test_a_ticket_that_was_asked_for_must_be_on_the_wire(as_kits):
    told = TOLD.model_copy(update={"ticket": True})
    assert list(breaches(as_kits(told, ticket=True))) == []
    assert "was to use a session ticket" in next(breaches(as_kits(told)))
