"""Turns the fields of the agent's `open` command into the kit's settings and items."""

import base64
import re
import struct
from collections.abc import Iterable, Iterator, Mapping
from enum import IntEnum
from typing import Any

from aerorig.core.errors import LackingError
from aerorig.targets.catalogue import Catalogue
from aerorig.targets.kit.declaration import ROLES, VERSIONS, Declaration, Flag
from aerorig.wire.suites import SUITE_CODES

Fields = Mapping[str, Any]

LONGEST_OPTIONS_BYTES = 63
SAVED_KEY = "kit"
"""Of the dictionary that `save` gives."""

_MOST_CODES = 16
_STOCK_TIMER_S, _LEAST_CEILING_S, _CEILING_FACTOR = 1.0, 60.0, 4
"""As the agent's timer: RFC 9147, 5.8.2, and room for two doublings."""
_PEM_BLOCK = re.compile(r"-----BEGIN [^-]+-----([^-]+)-----END")
_SETTINGS = struct.Struct(">IHH")
_ECDSA_IN_12 = {
    "ECDSA-P256": (23, 0x0403),
    "ECDSA-P384": (24, 0x0503),
    "ECDSA-P521": (25, 0x0603),
    "ECDSA-brainpoolP256r1": (26, 0x0403),
    "ECDSA-brainpoolP384r1": (27, 0x0503),
    "ECDSA-brainpoolP512r1": (28, 0x0603),
}
"""A curve's group, and a scheme, which in DTLS 1.2 names only the hash: RFC 8422, 5.1."""
_RSA_PSS_KEY, _RSA_KEY = (0x0809, 0x080A, 0x080B), (0x0804, 0x0805, 0x0806)
_RSA_PKCS1 = (0x0401, 0x0501, 0x0601)


class Item(IntEnum):
    """The values of `aerorig_item`."""

    TRUSTED_CERTIFICATE = 1
    REVOCATION_LIST = 2
    OWN_CERTIFICATE = 3
    OWN_KEY = 4
    PSK_IDENTITY = 5
    PSK_KEY = 6
    SAVED_SESSION = 7

    @property
    def in_words(self) -> str:
        return self.name.lower().replace("_", " ").replace("psk", "PSK")


def flags_of(fields: Fields) -> Flag:
    shortcuts = fields.get("shortcuts") or {}
    wanted = {
        Flag.VERIFY_PEER: fields["verify_peer"],
        Flag.COOKIE: fields["cookie"] and fields["role"] == "server",
        Flag.CRL: fields.get("revocation_lists"),
        Flag.TICKETS: fields["tickets"],
        Flag.RESUMPTION: shortcuts.get("earlier"),
        Flag.STORED_SESSIONS: shortcuts.get("stored_sessions"),
        Flag.PSK: shortcuts.get("psk"),
        Flag.SKIP_KEX: shortcuts.get("skip_kex"),
        Flag.RAW_KEYS: shortcuts.get("raw_keys"),
        Flag.COMPRESSION: shortcuts.get("compress"),
        Flag.CONNECTION_ID: shortcuts.get("connection_id_bytes") is not None,
        Flag.EARLY_DATA: shortcuts.get("early_data"),
    }
    use = Flag(sum(flag for flag, is_wanted in wanted.items() if is_wanted))
    return use | ROLES[fields["role"]] | VERSIONS[fields["dtls"]]


def timers(timer_s: float | None) -> bytes:
    first_s = timer_s or _STOCK_TIMER_S
    longest_s = max(_LEAST_CEILING_S, _CEILING_FACTOR * first_s)
    return struct.pack(">II", round(1000 * first_s), round(1000 * longest_s))


def settings(
    fields: Fields, declared: Declaration, catalogue: Catalogue, seed: bytes, options: str
) -> bytes:
    """Give the payload of a `configure` request."""
    use, dtls = flags_of(fields), fields["dtls"]
    if undeclared := use & ~(declared.can | Flag.VERIFY_PEER):
        raise LackingError(f"its port doesn't declare {' or '.join(undeclared.names)}")
    signatures = [name for name in fields["signatures"] if name in declared.cert]
    groups = [catalogue.find(name).code_point or 0 for name in fields["kex"]]
    curves = [_ECDSA_IN_12[name][0] for name in signatures if name in _ECDSA_IN_12]
    suite = fields["cipher_suite"] or default_suite(dtls, fields["kex"][0], fields["signatures"][0])
    if suite.upper() not in declared.cipher_suite:
        raise LackingError(f"its port doesn't declare {suite}")
    return b"".join(
        (
            seed,
            fields["unix_time"].to_bytes(6),
            _SETTINGS.pack(use, SUITE_CODES[suite.upper()], fields["mtu"]),
            timers(fields["timer_s"]),
            bytes([(fields.get("shortcuts") or {}).get("connection_id_bytes") or 0]),
            _codes(groups),
            _codes(each for each in curves if dtls == "1.2" and each not in groups),
            _codes(code for name in signatures for code in _schemes(name, dtls, catalogue)),
            _text(fields["peer_name"] or ""),
            _text(options),
        )
    )


def default_suite(dtls: str, kex: str, server_cert: str) -> str:
    """Name the one that the agent would come to."""
    if dtls == "1.3":
        return "TLS_AES_256_GCM_SHA384"
    exchange = "DHE" if kex.startswith("ffdhe") else "ECDHE"
    signer = "RSA" if server_cert.startswith("RSA") else "ECDSA"
    return f"TLS_{exchange}_{signer}_WITH_AES_256_GCM_SHA384"


def items(fields: Fields, declared: Declaration) -> Iterator[tuple[Item, bytes]]:
    shortcuts = fields.get("shortcuts") or {}
    yield from ((Item.TRUSTED_CERTIFICATE, each) for each in _der(*fields["trust"]))
    for file in fields.get("revocation_lists", ()):
        in_pem = _der(file.decode(errors="replace"))
        yield from ((Item.REVOCATION_LIST, each) for each in in_pem or [file])
    chain = _der(*fields["chain"])
    if chain and Flag.JOINED_CHAIN in declared.can:
        chain = [b"".join(chain)]
    yield from ((Item.OWN_CERTIFICATE, each) for each in chain)
    yield from ((Item.OWN_KEY, each) for each in _der(fields["key"] or ""))
    if psk := shortcuts.get("psk"):
        yield Item.PSK_IDENTITY, psk["identity"].encode()
        yield Item.PSK_KEY, psk["key"]
    if saved := (shortcuts.get("earlier") or {}).get(SAVED_KEY):
        yield Item.SAVED_SESSION, saved


def _der(*texts: str) -> list[bytes]:
    return [base64.b64decode(block) for text in texts for block in _PEM_BLOCK.findall(text)]


def _schemes(name: str, dtls: str, catalogue: Catalogue) -> tuple[int, ...]:
    if name.startswith("RSA-PSS"):
        return _RSA_PSS_KEY
    if name.startswith("RSA"):
        return _RSA_KEY + (_RSA_PKCS1 if dtls == "1.2" else ())
    if dtls == "1.2" and name in _ECDSA_IN_12:
        return (_ECDSA_IN_12[name][1],)
    return (catalogue.find(name).code_point or 0,)


def _codes(codes: Iterable[int]) -> bytes:
    listed = list(dict.fromkeys(codes))
    if len(listed) > _MOST_CODES:
        raise LackingError(f"the kit takes at most {_MOST_CODES} groups, or signature schemes")
    return struct.pack(f">B{len(listed)}H", len(listed), *listed)


def _text(text: str) -> bytes:
    return bytes([len(text.encode())]) + text.encode()
