"""An agent that doesn't take the shortcut must fail the run, even if its handshake completes."""

import pytest

from aerorig.core.ids import SIDES

BASE = {"kex": "ML-KEM-512", "cert": "ECDSA-P256", "mutual": True}
RESUME = {"reconnect": "resume"}


@pytest.fixture
def disobey(bench, monkeypatch):
    """Has these sides open their endpoints with other shortcuts, and fields, than they are told."""

    def disobey(sides, shortcuts, **fields):
        for side in sides:
            agent = bench.target(side)

            def altered(name, honest=agent.open, **told):
                honest(name, **told | fields | {"shortcuts": told.get("shortcuts", {}) | shortcuts})

            monkeypatch.setattr(agent, "open", altered)

    return disobey


@pytest.mark.parametrize(
    ("options", "sides", "instead", "error"),
    [
        (RESUME, ["server"], {"earlier": {}}, "shows a full handshake, not a resumption"),
        (
            RESUME | {"dtls": "1.2", "stored_sessions": True},
            ["server"],
            {"earlier": {}},
            "shows a full handshake, not a resumption",
        ),
        (
            RESUME | {"stored_sessions": True},
            SIDES,
            {"stored_sessions": False},
            "shows no stored session",
        ),
        ({"psk": True}, SIDES, {"skip_kex": True}, "on the wire is absent, not ML-KEM-512"),
        (RESUME, SIDES, {"skip_kex": True}, "on the wire is absent, not ML-KEM-512"),
        (
            {"psk": True, "fresh_kex": False},
            ["server"],
            {"skip_kex": False},
            "on the wire is ML-KEM-512, not absent",
        ),
        (
            {"dtls": "1.2", "reuse_kex_key": True},
            ["server"],
            {"earlier": {}},
            "shows no reused key",
        ),
        (
            {"compress_certificates": True},
            ["server"],
            {"compress": False},
            "shows no compressed certificates",
        ),
        (
            {"cookie": True, "decoy_share": True},
            ["client"],
            {"decoy": None},
            "shows no decoy share",
        ),
        (
            {"psk": True},
            ["server"],
            {"psk": {"identity": "aircraft.test", "key": bytes(32)}},
            "server: binder does not verify",
        ),
    ],
)
def test_a_shortcut_that_was_not_taken(handshake, disobey, options, sides, instead, error):
    disobey(sides, instead)
    result = handshake("packet", **BASE | options)

    assert error in result.error
    assert (result.link_s, result.forward_secrecy) == (None, None)


def test_certificates_in_place_of_raw_keys(handshake, disobey):
    disobey(SIDES, {"raw_keys": False}, verify_peer=False)

    assert handshake("packet", **BASE, raw_keys=True).error == "the wire shows no raw keys"


def test_the_client_refuses_a_server_that_takes_the_decoy(handshake, disobey):
    disobey(["server"], {}, kex=["X25519"])
    result = handshake("packet", **BASE, cookie=True, decoy_share=True)

    assert (result.error, result.kex) == ("client: the server chose the decoy key share", "X25519")


def test_a_key_share_that_is_not_fresh(handshake, bench, monkeypatch):
    client = bench.target("client")
    reset = client.reset
    monkeypatch.setattr(client, "reset", lambda _: reset(7))

    error = handshake("packet", **BASE | RESUME).error
    assert error == "the key exchange used the first contact's key again"
