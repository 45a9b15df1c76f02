"""Refuses shortcuts that can't work together, or that would change nothing."""

from aerorig.bench.file import BenchFile
from aerorig.core.errors import ImpossibleError, LackingError
from aerorig.core.ids import SIDES
from aerorig.protocols.dtls.profile import Profile
from aerorig.protocols.dtls.shortcuts.options import DECOY, NOT_IN_OPENSSL
from aerorig.targets.messages import Algorithm


def check_shortcuts(profile: Profile, kex: Algorithm, file: BenchFile) -> None:
    if file.black_boxes and profile.shortcuts_asked_for:
        keys = ", ".join(profile.shortcuts_asked_for)
        raise ImpossibleError(f"the rig can't set {keys} in a user's own stack")
    rules = _of_dtls_12(profile) if profile.dtls == "1.2" else _of_dtls_13(profile, kex)
    for broken, reason in (*rules, *_of_both(profile)):
        if broken:
            raise ImpossibleError(reason.replace("DTLS", profile.protocol.upper()))
    _require_another_stack(profile, file)


def _require_another_stack(profile: Profile, file: BenchFile) -> None:
    """A kit target says for itself what it lacks."""
    advice = "`make agent-wolfssl` builds the bench `wolfssl`, which has it"
    for key in (key for key in NOT_IN_OPENSSL if getattr(profile, key)):
        if len(file.kits) < len(SIDES):
            raise LackingError(f"the OpenSSL agent has no {key}; {advice}")
    if profile.address_change and profile.reconnect == "carry-on" and "server" not in file.kits:
        raise LackingError(
            f"to carry on from a new address the server needs connection IDs; {advice}"
        )


def _of_dtls_12(p: Profile) -> list[tuple[bool, str]]:
    return [
        (p.psk, "psk needs DTLS 1.3: the agent has no DTLS 1.2 suite with a pre-shared key"),
        (p.compress_certificates, "compress_certificates needs DTLS 1.3, as RFC 8879 does"),
        (p.early_data, "early_data needs DTLS 1.3"),
        (p.decoy_share, "decoy_share needs DTLS 1.3: a DTLS 1.2 hello holds no key share"),
        (
            p.reconnect == "resume" and bool(p.fresh_kex),
            "DTLS 1.2 resumes without a key exchange; for fresh_kex use DTLS 1.3",
        ),
        (
            p.stored_sessions and p.ticket,
            "with stored_sessions, DTLS 1.2 names a session by its ID; set ticket = false",
        ),
        (
            p.reuse_kex_key and p.reconnect != "none",
            f"reuse_kex_key needs a second key exchange, and reconnect = {p.reconnect} has none",
        ),
    ]


def _of_dtls_13(p: Profile, kex: Algorithm) -> list[tuple[bool, str]]:
    certificate_settings = {
        "raw_keys": p.raw_keys,
        "compress_certificates": p.compress_certificates,
        "trust": p.trust is not None,
        "server_issuer": p.server_issuer != "trusted",
        "client_issuer": p.client_issuer != "trusted",
    }
    return [
        (p.reuse_kex_key, "reuse_kex_key needs DTLS 1.2: in 1.3 the KEM's key is the client's"),
        (
            p.decoy_share and not p.cookie,
            "decoy_share needs cookie = true: without a cookie the key share is sent only once",
        ),
        (
            p.decoy_share and kex.name == DECOY,
            f"decoy_share can't shorten {DECOY}, which is the decoy itself",
        ),
        (
            p.early_data and p.reconnect != "resume",
            "early_data needs reconnect = resume: its key comes from the first contact's ticket",
        ),
        (
            p.early_data and p.cookie,
            "early_data can't go with cookie = true: a server that asks for one drops that data",
        ),
        (
            p.raw_keys and p.compress_certificates,
            "compress_certificates can't go with raw_keys: OpenSSL compresses only certificates",
        ),
        (
            p.psk and p.reconnect == "resume",
            "psk can't go with reconnect = resume: a ticket is itself a pre-shared key",
        ),
        *(
            (p.psk and given, f"psk uses no certificates, so {key} can't go with it")
            for key, given in certificate_settings.items()
        ),
    ]


def _of_both(p: Profile) -> list[tuple[bool, str]]:
    return [
        (
            p.fresh_kex is False and not (p.psk or p.reconnect == "resume"),
            "fresh_kex = false needs a key from elsewhere: psk = true, or reconnect = resume",
        ),
        (
            bool(p.fresh_kex) and p.reconnect == "carry-on",
            "fresh_kex can't go with reconnect = carry-on, which has no second handshake",
        ),
        (
            bool(p.fresh_kex) and p.reuse_kex_key,
            "fresh_kex can't go with reuse_kex_key",
        ),
        (
            p.stored_sessions and p.reconnect != "resume",
            "stored_sessions needs reconnect = resume",
        ),
        (
            p.first_contact_link is not None and not p.has_first_contact,
            "first_contact_link needs reconnect = resume, or carry-on",
        ),
        (
            p.address_change and p.reconnect == "none",
            "address_change needs reconnect = resume, or carry-on",
        ),
    ]
