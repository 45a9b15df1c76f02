"""Turns a profile into what each agent is told, refusing what can't work."""

from dataclasses import dataclass
from typing import Any

from aerorig.bench.file import BenchFile
from aerorig.errors import ImpossibleError
from aerorig.evidence.events import Side, other
from aerorig.experiments import credentials, foreign_credentials
from aerorig.experiments.credentials import Credentials
from aerorig.experiments.profile import Profile
from aerorig.targets.agent import Agent
from aerorig.targets.messages import Algorithm


@dataclass(frozen=True)
class Plan:
    profile: Profile
    kex: Algorithm
    certs: dict[Side, Algorithm]
    credentials: dict[Side, Credentials]
    unix_time: int
    substitutions: list[str]
    """Labels of names in the profile that stand for another algorithm than they once did."""

    def endpoint(self, side: Side, timer_s: float | None) -> dict[str, Any]:
        """Give the fields of the agent's `open` command."""
        profile = self.profile
        own, peers = self.credentials.get(side), self.credentials.get(other(side))
        in_use = (name for each in self.credentials.values() for name in each.signed_with)
        stock_offer = profile.offer == "stock" and side == "client"
        return {
            "role": side,
            "dtls": profile.dtls,
            "kex": [self.kex.name],
            "signatures": None if stock_offer else list(dict.fromkeys(in_use)),
            "cipher_suite": profile.cipher_suite,
            "offer_all_suites": stock_offer,
            "chain": own.chain if own else [],
            "key": own.key if own else None,
            "trust": peers.peer_trusts if peers else [],
            "verify_peer": peers is not None,
            "peer_name": peers.host_name if peers else None,
            "mtu": profile.mtu(side),
            "cookie": profile.cookie,
            "tickets": int(profile.ticket),
            "timer_s": timer_s,
            "unix_time": self.unix_time,
            "measure_memory": True,
        }


def make_plan(workshop: Agent, profile: Profile, seed: int | None, file: BenchFile) -> Plan:
    catalogue = workshop.catalogue
    kex = _carried(catalogue.find(profile.kex, "kex"), profile.dtls)
    cert_names = [name for name in (profile.cert, profile.client_cert) if name]
    for name in cert_names:
        _carried(catalogue.find(name, "signature"), profile.dtls)

    workshop.reset(seed)
    unix_time = credentials.certificate_time(
        profile, shared=bool(file.foreign or file.certificates)
    )
    obtained = {
        side: foreign_credentials.obtain(workshop, profile, side, unix_time, file)
        for side in profile.authenticated
    }
    certs = {
        side: _carried(catalogue.find(each.algorithm), profile.dtls)
        for side, each in obtained.items()
    }
    labels = (catalogue.substitution(name) for name in (profile.kex, *cert_names))
    return Plan(profile, kex, certs, obtained, unix_time, [label for label in labels if label])


def _carried(algorithm: Algorithm, dtls: str) -> Algorithm:
    if algorithm.unavailable:
        raise ImpossibleError(f"{algorithm.name} is not in this build: {algorithm.unavailable}")
    if dtls not in algorithm.dtls:
        instead = f"; use DTLS {' or '.join(algorithm.dtls)}" if algorithm.dtls else ""
        raise ImpossibleError(
            f"DTLS {dtls} can't carry {algorithm.name}: {algorithm.dtls_limit}{instead}"
        )
    return algorithm
