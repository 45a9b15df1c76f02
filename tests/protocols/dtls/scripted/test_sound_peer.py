"""Keeping to the protocol, the peer must work with stacks that others wrote."""

from dataclasses import replace

import pytest

from aerorig.bench.bench import Bench
from aerorig.bench.file import load_bench
from aerorig.core.errors import LackingError
from aerorig.core.ids import SIDES, other
from aerorig.events import DatagramSent
from aerorig.protocols.dtls.scripted.groups import GROUPS
from aerorig.protocols.dtls.scripted.script import Script, Terms
from aerorig.wire.suites import SUITE_CODES
from tests.peers.stacks import PEERS
from tests.protocols.dtls.own_stacks import S_CLIENT, S_SERVER, write_bench

ALL_CIPHERS = " -cipher ALL:eNULL:@SECLEVEL=0"


def assert_works(session):
    assert (session.result.carried_on, session.result.finished_verify) == (True, True)


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize("dtls", ["1.2", "1.3"])
def test_each_key_exchange_works_with_the_agent(bench, trials, side, dtls):
    known = bench.certificate_agent.catalogue.algorithms
    shared = [e for e in known if e.kind == "kex" and e.code_point in GROUPS and dtls in e.dtls]
    for each in shared:
        cert = "RSA-2048" if each.name.startswith("ffdhe") else "Ed25519"
        session = trials(dtls=dtls, kex=each.name, cert=cert).run(Script(side))

        assert_works(session)
        assert (session.result.dtls, session.result.group) == (dtls, each.code_point)
    assert len(shared) >= 15


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize("dtls", ["1.2", "1.3"])
@pytest.mark.parametrize(
    "cert",
    [
        *("ECDSA-P256", "ECDSA-P521", "Ed25519", "Ed448", "ML-DSA-44", "ML-DSA-65", "ML-DSA-87"),
        *(pytest.param(each, marks=pytest.mark.long) for each in ("RSA-2048", "RSA-PSS-2048")),
    ],
)
def test_the_agent_verifies_each_kind_of_signature(trials, side, dtls, cert):
    settings = trials(dtls=dtls, cert=cert, mutual=True, cookie=True)

    assert_works(settings.run(Script(side, Terms(cookie_bytes=20))))


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize(
    "suite",
    [
        "TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384",
        "TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256",
        "TLS_ECDHE_ECDSA_WITH_AES_128_CCM_8",
        "TLS_ECDHE_ECDSA_WITH_AES_128_CBC_SHA",
        "TLS_ECDHE_ECDSA_WITH_NULL_SHA",
    ],
)
def test_each_kind_of_cipher_works_with_debians_openssl(trials, tmp_path, side, suite):
    command = (S_SERVER if side == "client" else S_CLIENT) + ALL_CIPHERS
    file = write_bench(tmp_path, **{other(side): {"command": command, "dtls": "1.2"}})
    terms = Terms(suites=(SUITE_CODES[suite],), extended_master_secret="CBC" not in suite)
    with Bench(load_bench(file)) as bench:
        session = trials(bench).run(Script(side, terms))

    assert_works(session)
    assert session.result.cipher_suite == suite


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=[pytest.mark.long] * n.startswith("pion")) for n in PEERS]
)
def test_it_works_with_each_library_and_its_connection_ids(trials, tmp_path, name, side):
    with Bench(load_bench(PEERS[name].bench(tmp_path, other(side)))) as bench:
        session = trials(bench).run(Script(side, Terms(cookie_bytes=32, connection_id=b"rig")))

    assert_works(session)
    assert (b"rig" in session.wire.connection_ids[other(side)]) == ("--cid" in PEERS[name].options)


@pytest.mark.parametrize("side", SIDES)
def test_a_seed_fixes_every_byte(trials, side):
    def datagrams(seed):
        session = trials(seed=seed, mutual=True).run(Script(side))
        return [each.payload for each in session.record.of(DatagramSent)]

    assert datagrams(1) == datagrams(1) != datagrams(2)


def test_an_algorithm_that_the_peer_lacks_is_named(trials):
    with pytest.raises(LackingError, match="the scripted peer has no sntrup761"):
        trials(kex="sntrup761").run(Script("client"))
    with pytest.raises(LackingError, match="can't sign with this Falcon-512 key"):
        trials(cert="Falcon-512").run(Script("server"))


def test_a_hybrid_share_reaches_a_server_that_joins_no_first_hello(trials, tmp_path):
    peer = replace(PEERS["wolfssl"], kex=("X25519MLKEM768",))
    with Bench(load_bench(peer.bench(tmp_path, "server"))) as bench:
        assert_works(trials(bench).run(Script("client")))
