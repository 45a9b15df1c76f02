"""Holds a profile to what a kit target has declared."""

from collections.abc import Iterator

from aerorig.bench.file import BenchFile
from aerorig.core.ids import Side, other
from aerorig.protocols.dtls.profile import Profile
from aerorig.targets.catalogue import Catalogue
from aerorig.targets.kit.declaration import Declaration, Flag
from aerorig.targets.kit.orders import default_suite

FEATURES = {"revocation": Flag.CRL, "tickets": Flag.TICKETS, "cookies": Flag.COOKIE}
"""What a test can be about, as `lacks` names it."""


def obstacles(profile: Profile, file: BenchFile, catalogue: Catalogue) -> Iterator[str]:
    """Give a reason for each thing that the profile needs of a kit target, which it can't do."""
    for side, target in file.kits.items():
        its = f"the {side}'s port"
        if profile.protocol == "tls":
            yield f"it needs TLS, and the {side} is a kit target, which speaks only DTLS"
        if (dtls := profile.dtls_of(side)) not in target.declared.dtls:
            yield f"it needs DTLS {dtls}, which {its} doesn't declare"
        for name in (_needs(profile, side) & ~target.declared.can).names:
            yield f"it needs {name}, which {its} doesn't declare"
        if not target.declared.keeps_to(mtu := profile.mtu(side)):
            yield f"it needs an MTU of {mtu}, which {its} can't keep to"
        if target.mutual is False and profile.mutual:
            yield f"it needs mutual = true, and the bench gives the {side} mutual = false"
        for key in _for_the_agent_alone(profile, side):
            yield f"the rig can't set {key} in a kit target"
        named = (
            *(catalogue.find(name, "kex").name for name in profile.kex_of(side)),
            *(catalogue.find(name, "signature").name for name in _certificates(profile)),
            *([profile.cipher_suite.upper()] if profile.cipher_suite else []),
        )
        has = (*target.declared.kex, *target.declared.cert, *target.declared.cipher_suite)
        for name in (name for name in named if name not in has):
            yield f"it needs {name}, which {its} doesn't declare"


def suite_for(profile: Profile, file: BenchFile, catalogue: Catalogue) -> str | None:
    """Choose a suite that the kit targets have, if their tables lack the usual one."""
    kex, cert = catalogue.find(profile.kex).name, catalogue.find(profile.cert).name
    usual = default_suite(profile.dtls, kex, cert)
    lists = [[name.upper() for name in each.cipher_suite] for each in file.kits.values()]
    if all(usual in each for each in lists):
        return None
    kind = usual.rpartition("_WITH_")[0]
    fitting = (name for name in lists[0] if name.rpartition("_WITH_")[0] == kind)
    return next((name for name in fitting if name in lists[-1]), usual)


def lacks(declared: Declaration, side: Side, feature: str) -> bool:
    """A client answers a demand for a cookie, whatever it declares."""
    flag = FEATURES.get(feature)
    return bool(flag and flag not in declared.can and (flag, side) != (Flag.COOKIE, "client"))


def _needs(profile: Profile, side: Side) -> Flag:
    checks_peer = other(side) in profile.authenticated
    revoking = profile.check_revocation or profile.flaw(other(side)).startswith("revoked")
    wanted = {
        Flag.COOKIE: profile.cookie and side == "server",
        Flag.CRL: checks_peer and (revoking or profile.revocation_list),
        Flag.TICKETS: profile.sends_ticket,
        Flag.RESUMPTION: profile.reconnect == "resume",
        Flag.STORED_SESSIONS: profile.stored_sessions,
        Flag.PSK: profile.psk,
        Flag.SKIP_KEX: profile.dtls == "1.3" and not profile.exchanges_keys,
        Flag.RAW_KEYS: profile.raw_keys,
        Flag.COMPRESSION: profile.compress_certificates,
        Flag.CONNECTION_ID: profile.connection_id_bytes,
        Flag.EARLY_DATA: profile.early_data,
    }
    return Flag(sum(flag for flag, is_wanted in wanted.items() if is_wanted))


def _for_the_agent_alone(profile: Profile, side: Side) -> list[str]:
    of_side = {
        "client": {"offer": profile.offer != "chosen", "decoy_share": profile.decoy_share},
        "server": {"reuse_kex_key": profile.reuse_kex_key},
    }
    return [key for key, is_set in of_side[side].items() if is_set]


def _certificates(profile: Profile) -> Iterator[str]:
    """The algorithm of a user's own file is known only once that has been read."""
    for side in profile.authenticated:
        if not profile.own_files(side)[0]:
            yield (profile.client_cert if side == "client" else None) or profile.cert
