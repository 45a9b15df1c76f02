"""Makes a peer that suits the bench: its certificates, and the terms that a script leaves open."""

from dataclasses import replace

from aerorig.core.errors import LackingError
from aerorig.protocols.dtls.plan import Plan
from aerorig.protocols.dtls.scripted.client import Client
from aerorig.protocols.dtls.scripted.groups import FFDHE2048, GROUPS, LAST_CURVE, P256, P384, X25519
from aerorig.protocols.dtls.scripted.peer import Peer
from aerorig.protocols.dtls.scripted.script import DTLS_12, DTLS_13, Script, Terms
from aerorig.protocols.dtls.scripted.server import Server
from aerorig.protocols.dtls.scripted.signatures import USUAL_SCHEMES, Signer
from aerorig.protocols.dtls.scripted.state import Setup
from aerorig.wire.suites import SUITE_CODES

VERSION_CODES = {"1.2": DTLS_12, "1.3": DTLS_13}
_CURVE_OF_SCHEME = {0x0403: P256, 0x0503: P384, 0x0603: 25, 0x081A: 26, 0x081B: 27, 0x081C: 28}
_SUITES_13 = (0x1301, 0x1302, 0x1303, 0x1304, 0x1305)
_CIPHERS_12 = (
    *("AES_128_GCM_SHA256", "AES_256_GCM_SHA384", "CHACHA20_POLY1305_SHA256"),
    *("AES_128_CCM", "AES_256_CCM", "AES_128_CCM_8", "AES_256_CCM_8"),
    *("AES_128_CBC_SHA256", "AES_256_CBC_SHA384", "AES_128_CBC_SHA", "AES_256_CBC_SHA"),
)


def make_peer(script: Script, plan: Plan, seed: int) -> Peer:
    if not plan.credentials:
        raise LackingError("the scripted peer has no pre-shared keys")
    owner = script.side if script.side in plan.credentials else "server"
    held = plan.credentials[owner]
    signer = Signer(held.chain, held.key, held.algorithm, plan.certs[owner].code_point or 0)
    schemes = _unique(*(each.code_point or 0 for each in plan.certs.values()), *USUAL_SCHEMES)
    server_name = plan.credentials["server"].host_name
    setup = Setup(signer, plan.profile.mutual, schemes, server_name, plan.profile.mtu(script.side))
    given = script.terms
    versions = given.versions or (VERSION_CODES[plan.profile.dtls],)
    terms: Terms = replace(
        given,
        versions=versions,
        suites=given.suites or _suites(plan, versions),
        groups=given.groups or _groups(plan, versions),
        signatures=given.signatures or (schemes if script.side == "client" else (*signer.schemes,)),
    )
    return (Client if script.side == "client" else Server)(
        replace(script, terms=terms), setup, seed
    )


def _suites(plan: Plan, versions: tuple[int, ...]) -> tuple[int, ...]:
    """The profile's own comes alone, unless a script has asked for another version."""
    profile = plan.profile
    if profile.cipher_suite and versions == (VERSION_CODES[profile.dtls],):
        return (SUITE_CODES[profile.cipher_suite.upper()],)
    exchange = "DHE" if plan.kex.code_point == FFDHE2048 else "ECDHE"
    key = "RSA" if plan.certs["server"].name.startswith("RSA") else "ECDSA"
    names = (f"TLS_{exchange}_{key}_WITH_{cipher}" for cipher in _CIPHERS_12)
    of_12 = [SUITE_CODES[name] for name in names if name in SUITE_CODES]
    return _unique(*(s for each in versions for s in (_SUITES_13 if each == DTLS_13 else of_12)))


def _groups(plan: Plan, versions: tuple[int, ...]) -> tuple[int, ...]:
    """Before DTLS 1.3, the list must also hold the curves of the certificates."""
    own = plan.kex.code_point
    if own not in GROUPS:
        raise LackingError(f"the scripted peer has no {plan.kex.name}")
    if versions == (DTLS_13,):
        return (own,)
    curves = filter(None, (_CURVE_OF_SCHEME.get(e.code_point or 0) for e in plan.certs.values()))
    if plan.profile.dtls == "1.2":
        return _unique(own, *curves)
    kept = [own] if DTLS_13 in versions or own <= LAST_CURVE else []
    return _unique(*kept, *curves, P256, P384, X25519)


def _unique(*codes: int) -> tuple[int, ...]:
    return tuple(dict.fromkeys(codes))
