"""Turns a profile into what each agent is told, refusing what can't work."""

import ssl
from dataclasses import dataclass, field, replace
from typing import Any

from aerorig.bench.file import BenchFile
from aerorig.core.errors import ImpossibleError, LackingError
from aerorig.core.ids import SIDES, Side, other
from aerorig.protocols.dtls.certificates import credentials, on_bench
from aerorig.protocols.dtls.certificates.credentials import Credentials
from aerorig.protocols.dtls.own_stack import other_protocol, unapplied
from aerorig.protocols.dtls.profile import TCP_SETTINGS, Profile
from aerorig.protocols.dtls.shortcuts.orders import make_psk, shortcut_orders, trust_orders
from aerorig.protocols.dtls.shortcuts.refusals import check_shortcuts
from aerorig.targets.agent import Agent
from aerorig.targets.catalogue import Catalogue
from aerorig.targets.messages import Algorithm, AlgorithmKind

_ECDSA = ("ECDSA-P256", "ECDSA-P384", "ECDSA-P521")
"""DTLS 1.2 ties no hash to a curve, so servers let a client sign with the hash of any of these."""


@dataclass(frozen=True)
class Plan:
    profile: Profile
    kex: Algorithm
    certs: dict[Side, Algorithm]
    credentials: dict[Side, Credentials]
    unix_time: int
    warnings: list[str]
    """Of names that stand for another algorithm than they once did, and of unapplied settings."""
    offers: dict[Side, list[str]]
    """Each side's key exchanges, which a test may set apart from `kex`, the policy."""
    psk: bytes = field(default=b"", repr=False)
    saved: dict[Side, dict[str, Any]] = field(default_factory=dict, repr=False)
    """What each agent kept from the first contact."""
    own_stacks: tuple[Side, ...] = ()
    spare_signatures: tuple[str, ...] = ()
    """What lengthens a `long` offer, and gives a server nothing else to choose."""
    kits: tuple[Side, ...] = ()
    """Those of the own stacks that are kit targets."""

    @property
    def algorithms(self) -> list[Algorithm]:
        """Those that the session's keys and authentication rest on, first contact included."""
        by_psk_alone = self.profile.psk and not self.profile.exchanges_keys
        return [*([] if by_psk_alone else [self.kex]), *self.certs.values()]

    @property
    def shown_certs(self) -> dict[Side, Algorithm]:
        """Those that the handshake carries. A resumption has none."""
        return {} if self.profile.reconnect == "resume" else self.certs

    @property
    def computed(self) -> list[str]:
        """Name every algorithm that a target may have to compute."""
        signatures = (name for each in self.credentials.values() for name in each.signed_with)
        return [self.kex.name, *self.offers["client"], *self.offers["server"], *signatures]

    def files(self, side: Side) -> dict[str, str]:
        """Give an own stack's files in PEM, by their placeholders.

        One that checks no certificate gets its own authority's, since few stacks take empty files.
        """
        own = self.credentials.get(side)
        checked = self.credentials.get(other(side)) or own
        return {
            "cert": "".join(own.chain) if own else "",
            "key": own.key if own else "",
            "ca": "".join(checked.peer_trusts) if checked else "",
            "crl": "".join(map(_list_in_pem, checked.revocation_lists)) if checked else "",
        }

    def endpoint(self, side: Side, timer_s: float | None) -> dict[str, Any]:
        """Give the fields of the agent's `open` command."""
        profile = self.profile
        own, peers = self.credentials.get(side), self.credentials.get(other(side))
        if profile.flaw(side) == "missing":
            own = None
        in_use = (name for each in self.credentials.values() for name in each.signed_with)
        stock_offer = profile.offer == "stock" and side == "client"
        signatures = [*(["default"] if stock_offer else []), *dict.fromkeys(in_use)]
        if profile.offer == "long" and side == "client":
            signatures += self.spare_signatures
        if side == "server" and "client" in self.own_stacks and profile.dtls_of(side) == "1.2":
            signatures += _ECDSA if not set(signatures).isdisjoint(_ECDSA) else ()
        checks_name = side == "server" or profile.check_server_name
        fields: dict[str, Any] = {
            "role": side,
            "dtls": profile.dtls_of(side),
            "kex": self.offers[side],
            "signatures": signatures,
            "cipher_suite": profile.cipher_suite if profile.dtls_of(side) == profile.dtls else None,
            "offer_all_suites": stock_offer,
            "chain": own.chain if own else [],
            "key": own.key if own else None,
            "trust": peers.peer_trusts if peers else [],
            "verify_peer": peers is not None,
            "peer_name": peers.host_name if peers and checks_name else None,
            "tickets": int(profile.sends_ticket),
            "unix_time": self.unix_time,
            "measure_memory": True,
        }
        if profile.protocol == "tls":
            fields["protocol"] = "tls"
        else:
            fields |= {"mtu": profile.mtu(side), "cookie": profile.cookie, "timer_s": timer_s}
        if peers and self._may_send_leaf_alone(other(side)):
            fields["trust"] = fields["trust"] + peers.chain[1:]
        if peers and peers.revocation_lists:
            fields["revocation_lists"] = peers.revocation_lists
        if profile.shortcuts_asked_for:
            fields |= trust_orders(profile, peers, profile.issuer(other(side)) == "trusted")
            fields["shortcuts"] = shortcut_orders(
                profile, side, self.kex, self.psk, self.saved.get(side, {})
            )
        return fields

    def _may_send_leaf_alone(self, side: Side) -> bool:
        """Some stacks read only the first certificate of a file that the rig issues."""
        issued = self.profile.issuer(side) == "trusted" and not self.profile.own_files(side)[0]
        return issued and side in self.own_stacks and side not in self.kits


def make_plan(
    certificate_agent: Agent, profile: Profile, seed: int | None, file: BenchFile
) -> Plan:
    catalogue, protocol = certificate_agent.catalogue, profile.protocol.upper()
    _check_protocol(profile, file)
    kex = _carried(catalogue.find(profile.kex, "kex"), protocol, profile.dtls)
    check_shortcuts(profile, kex, file)
    if (profile.server_flaw, profile.dtls) == ("wrong-key-usage", "1.2"):
        raise LackingError(f"in {protocol} 1.2, OpenSSL's server won't use a key that may not sign")
    offers = {
        side: [
            _carried(catalogue.find(name, "kex"), protocol, profile.dtls_of(side)).name
            for name in profile.kex_of(side)
        ]
        for side in SIDES
    }
    cert_names = [name for name in (profile.cert, profile.client_cert) if name]
    for name in cert_names:
        _carried(catalogue.find(name, "signature"), protocol, profile.dtls)

    certificate_agent.reset(seed)
    unix_time = credentials.certificate_time(
        profile, shared=bool(file.black_boxes or file.certificates)
    )
    obtained = {
        side: on_bench.obtain(certificate_agent, profile, side, unix_time, file)
        for side in profile.authenticated
    }
    certs = {
        side: _carried(catalogue.find(each.algorithm), protocol, profile.dtls)
        for side, each in obtained.items()
    }
    labels = (catalogue.substitution(name) for name in (profile.kex, *cert_names))
    warnings = [*filter(None, labels), *unapplied(profile, file)]
    psk, stacks = make_psk(seed), tuple(file.own_stacks)
    spare: tuple[str, ...] = ()
    if profile.offer == "long":
        spare = _unusual(catalogue, "signature")
        offers["client"] += _unusual(catalogue, "kex")
    plan = Plan(profile, kex, certs, obtained, unix_time, warnings, offers, psk, {}, stacks, spare)
    return replace(plan, kits=tuple(file.kits))


def _check_protocol(profile: Profile, file: BenchFile) -> None:
    for key in TCP_SETTINGS if profile.protocol == "dtls" else ():
        if getattr(profile, key) is not None:
            raise ImpossibleError(f"{key} is for TLS over TCP; give protocol = tls too")
    for reason in other_protocol(profile, file):
        raise LackingError(reason)


def _unusual(catalogue: Catalogue, kind: AlgorithmKind) -> tuple[str, ...]:
    """Name what a server won't choose: groups outside every standard, and others' signatures."""
    return tuple(
        each.name
        for each in catalogue.algorithms
        if each.kind == kind and each.post_quantum and len(each.dtls) > 1 and not each.unavailable
        if (each.standing != "standard" if kind == "kex" else not each.hybrid)
    )


def _list_in_pem(file: bytes) -> str:
    if b"-----BEGIN" in file:
        return file.decode("utf-8-sig", "replace")
    return ssl.DER_cert_to_PEM_cert(file).replace("CERTIFICATE", "X509 CRL")


def _carried(algorithm: Algorithm, protocol: str, dtls: str) -> Algorithm:
    if algorithm.unavailable:
        raise ImpossibleError(f"{algorithm.name} is not in this build: {algorithm.unavailable}")
    if dtls not in algorithm.dtls:
        instead = f"; use {protocol} {' or '.join(algorithm.dtls)}" if algorithm.dtls else ""
        limit = str(algorithm.dtls_limit).replace("DTLS", protocol)
        raise ImpossibleError(f"{protocol} {dtls} can't carry {algorithm.name}: {limit}{instead}")
    return algorithm
