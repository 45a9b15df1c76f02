"""A DTLS or TLS profile: all of a handshake but the link. See docs/reference/profiles.md."""

import re
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AwareDatetime,
    BeforeValidator,
    Field,
    ValidationInfo,
    field_validator,
    model_validator,
)

from aerorig.core import shipped
from aerorig.core.errors import UsageError
from aerorig.core.ids import SIDES, Side
from aerorig.core.settings import amend, tls_spelt_out
from aerorig.core.user_files import TomlFile, typed_path
from aerorig.protocols.dtls.shortcuts.options import ShortcutOptions
from aerorig.targets.namespaces.settings import CongestionControl, InitialWindow, IpMtu

LEAST_MTU = 208
"""OpenSSL's own limit."""
LARGEST_MTU = 65_000
LONGEST_TIMER_S = 4294
"""OpenSSL holds its timer as microseconds in 32 bits."""
HOST_NAMES: dict[Side, str] = {"client": "aircraft.test", "server": "ground.test"}
TCP_SETTINGS = ("ip_mtu", "initial_window", "congestion_control")
CHAIN_SETTINGS = frozenset({"chain_length", "send", "minimal_certificates"})

Mtu = Annotated[int, Field(ge=LEAST_MTU, le=LARGEST_MTU)]
Issuer = Literal["trusted", "untrusted"]
Version = Annotated[Literal["1.2", "1.3"], BeforeValidator(str)]
Flaw = Literal[
    "none", "expired", "not-yet-valid", "revoked", "wrong-name", "forged", "missing",
    "expired-authority", "revoked-authority", "wrong-purpose", "wrong-key-usage",
    "issued-by-a-leaf",
]  # fmt: skip
Names = Annotated[
    tuple[str, ...],
    BeforeValidator(
        lambda given: given.replace(",", " ").split() if isinstance(given, str) else given
    ),
]

_FILE_KEYS = (
    "server_certificate",
    "server_key",
    "client_certificate",
    "client_key",
    "trust",
    "revocation_list",
)


class Profile(ShortcutOptions):
    version: Literal[1] = 1
    """The version of this file format."""
    name: str = "default"
    """What results call the profile. Unset, a file's name is used."""

    protocol: Literal["dtls", "tls"] = "dtls"
    """DTLS over UDP, or TLS over TCP. `tls = "1.2"` is short for `tls` with that version."""
    dtls: Version = "1.3"
    """The version, of either protocol."""
    kex: str = "X25519MLKEM768"
    """The key exchange, from `aerorig algorithms`. No other is accepted."""
    cipher_suite: str | None = None
    """IANA's name of the cipher suite. Unset, it is AES-256-GCM with SHA-384."""
    offer: Literal["chosen", "stock", "long"] = "chosen"
    """What the client's hello lists. `chosen` is only what the profile names. `stock` is
    OpenSSL's default suites and a long list of signature schemes, as an unconfigured client
    offers. `long` adds post-quantum signature schemes, and groups outside every standard, which
    only lengthen the hello."""
    cookie: bool = False
    """Whether the server asks for a cookie first. That proves the client's address, and costs a
    round trip."""
    ticket: bool = False
    """Whether the server sends a session ticket."""
    client_mtu: Mtu = 1200
    """The client's largest UDP payload, in bytes. In options, keywords and campaigns, `mtu` sets
    both sides'."""
    server_mtu: Mtu = 1200
    """The server's largest UDP payload, in bytes."""
    timer: Literal["link", "stock"] | Annotated[float, Field(ge=0.1, le=LONGEST_TIMER_S)] = "link"
    """The retransmission timer: `link` is fitted to the link, `stock` is the library's own, and
    a number is seconds."""

    ip_mtu: IpMtu | None = None
    """TLS only: the largest IP packet. Unset, it is the MTU plus 48, as large as DTLS's would
    be."""
    initial_window: InitialWindow | None = None
    """TLS only: TCP's initial window, in segments. Unset, it is 10."""
    congestion_control: CongestionControl | None = None
    """TLS only: any congestion control that your kernel has. Unset, it is `cubic`."""

    mutual: bool = False
    """Whether the client is authenticated too."""
    cert: str = "ECDSA-P384"
    """The signature algorithm of the server's whole chain of certificates."""
    client_cert: str | None = None
    """That of the client's chain. Unset, it is `cert`."""
    chain_length: int = Field(2, ge=2, le=8)
    """How many certificates lead from the leaf to the root, both included."""
    send: Literal["leaf", "without-root", "all"] = "leaf"
    """Which certificates of its chain a side sends. The peer already holds the others."""
    minimal_certificates: bool = False
    """Whether leaf certificates are issued with no extensions."""
    server_issuer: Issuer = "trusted"
    """`untrusted` gives the server a certificate from a root that the client doesn't hold."""
    client_issuer: Issuer = "trusted"
    """The same for the client's certificate."""
    server_flaw: Flaw = "none"
    """What is wrong with the server's certificate, for a test of a refusal. `wrong-purpose` is
    one for the other role alone. `wrong-key-usage` is one whose key may not sign, and is not for
    a DTLS 1.2 server. A flaw of an authority needs a `chain_length` of 3 or more. Only a
    client's can be `missing`."""
    client_flaw: Flaw = "none"
    """The same for the client's certificate."""
    check_revocation: bool = False
    """Whether each side holds a revocation list from every authority of its peer's chain."""

    server_dtls: Version | None = None
    """The version that the server speaks in place of `dtls`, for a test of a downgrade."""
    client_dtls: Version | None = None
    """The same for the client."""
    server_kex: Names = ()
    """The key exchanges that the server offers in place of `kex`, in order. A handshake that
    ends with another than `kex` is no success."""
    client_kex: Names = ()
    """The same for the client."""

    server_certificate: Path | None = None
    """A file with your own leaf certificate, then any others to send. It replaces `cert`,
    `chain_length` and `send`."""
    server_key: Path | None = None
    """The server's private key, unless the certificate's file holds it."""
    client_certificate: Path | None = None
    """Your own certificate for the client. It needs `mutual`."""
    client_key: Path | None = None
    """The client's private key, unless the certificate's file holds it."""
    trust: Path | None = None
    """A file of the authorities that vouch for your own certificates."""
    revocation_list: Path | None = None
    """A file of revocation lists for your own certificates. Every authority then needs one that
    is in date."""
    server_name: str | None = None
    """The name that the server's certificate must have. Unset, it is `ground.test`."""
    check_server_name: bool = True
    """Whether the client checks that name. If not, the result says so."""
    certificate_time: AwareDatetime | None = None
    """The time, with its zone, that certificates are checked against. Unset, it is 1 January
    2030 for the rig's certificates, and today for your own."""

    @model_validator(mode="before")
    @classmethod
    def _tls_is_spelt_out(cls, given: Any) -> Any:
        return tls_spelt_out(given)

    @field_validator("server_name")
    @classmethod
    def _is_a_host_name(cls, given: str | None, info: ValidationInfo) -> str | None:
        """The rig's own certificates also carry it as their common name, which is shorter."""
        longest = 253 if info.data.get("server_certificate") else 64
        if given is not None and not re.fullmatch(rf"[!-~]{{1,{longest}}}", given):
            raise ValueError(f"should be 1 to {longest} ASCII characters, with no space")
        return given

    @field_validator("certificate_time")
    @classmethod
    def _agent_can_hold_it(cls, given: datetime | None) -> datetime | None:
        if given and not 1972 <= given.year <= 2400:
            raise ValueError("should be in the years 1972 to 2400")
        return given

    @model_validator(mode="after")
    def _whole_credentials(self) -> Self:
        for side in ("server", "client"):
            certificate, key = self.own_files(side)
            if key and not certificate:
                raise ValueError(f"{side}_certificate and {side}_key go together")
            if certificate and not self.trust:
                raise ValueError(f"{side}_certificate needs trust, the file of its authority")
        if self.trust and not (self.server_certificate or self.client_certificate):
            raise ValueError("trust goes with server_certificate or client_certificate")
        if not self.mutual and (self.client_cert or self.client_certificate):
            raise ValueError("a client certificate is only used with mutual authentication")
        return self

    @model_validator(mode="after")
    def _flaws_can_be_made(self) -> Self:
        if self.revocation_list and not self.trust:
            raise ValueError("revocation_list goes with your own certificates, and trust")
        if self.check_revocation and self.trust and not self.revocation_list:
            raise ValueError("with your own certificates, check_revocation needs revocation_list")
        for side in SIDES:
            if (flaw := self.flaw(side)) == "none":
                continue
            if side not in self.authenticated or self.raw_keys:
                raise ValueError(f"{side}_flaw needs a certificate, and the {side} has none")
            if self.own_files(side)[0]:
                raise ValueError(f"{side}_flaw is for the rig's certificates, and not for yours")
            if (side, flaw) == ("server", "missing"):
                raise ValueError(
                    "a server can't start without a certificate; to send an empty list, alter "
                    "the certificates of its Certificate message"
                )
            if flaw.endswith("authority") and self.chain_length < 3:
                raise ValueError(f"{side}_flaw = {flaw} needs a chain_length of 3 or more")
        return self

    def flaw(self, side: Side) -> Flaw:
        return self.client_flaw if side == "client" else self.server_flaw

    def dtls_of(self, side: Side) -> str:
        """Give the version that a side speaks, which may depart from the policy in `dtls`."""
        return (self.client_dtls if side == "client" else self.server_dtls) or self.dtls

    def kex_of(self, side: Side) -> tuple[str, ...]:
        return (self.client_kex if side == "client" else self.server_kex) or (self.kex,)

    def host_name(self, side: Side) -> str:
        """Give the name that a side's peer expects in its certificate."""
        return (self.server_name if side == "server" else None) or HOST_NAMES[side]

    def mtu(self, side: Side) -> int:
        return self.client_mtu if side == "client" else self.server_mtu

    def issuer(self, side: Side) -> Issuer:
        return self.client_issuer if side == "client" else self.server_issuer

    def own_files(self, side: Side) -> tuple[Path | None, Path | None]:
        """Give the user's own certificate and key files for a side. One file may hold both."""
        if side == "client":
            return self.client_certificate, self.client_key or self.client_certificate
        return self.server_certificate, self.server_key or self.server_certificate

    @property
    def public_files(self) -> list[Path]:
        """The user's own certificates and revocation lists."""
        files = (self.server_certificate, self.client_certificate, self.trust, self.revocation_list)
        return [file for file in files if file]

    @property
    def authenticated(self) -> tuple[Side, ...]:
        """The sides that have a key to sign with."""
        if self.psk:
            return ()
        return ("server", "client") if self.mutual else ("server",)

    @property
    def states_certificates(self) -> bool:
        return self.mutual or not self.model_fields_set.isdisjoint({"cert", "server_certificate"})

    @property
    def at_fault(self) -> dict[str, Any]:
        """The settings that give a side something to refuse."""
        keys = (f"{side}_{key}" for side in SIDES for key in ("issuer", "flaw", "dtls", "kex"))
        return self.model_dump(include=set(keys), exclude_defaults=True)

    def without_faults(self) -> Self:
        """Give the same set-up, with nothing to refuse."""
        sound = self.model_fields_set - self.at_fault.keys()
        settings = {key: getattr(self, key) for key in sound}
        if any(self.flaw(side).startswith("revoked") for side in SIDES):
            settings["check_revocation"] = True
        if "issued-by-a-leaf" in map(self.flaw, SIDES):
            settings |= {"chain_length": max(self.chain_length, 3), "send": "without-root"}
        return self.model_validate(settings)

    @property
    def exchanges_keys(self) -> bool:
        """Whether the session's keys come from a key exchange, in its latest handshake."""
        return self.fresh_kex is not False and (self.dtls, self.reconnect) != ("1.2", "resume")

    @property
    def sends_ticket(self) -> bool:
        by_ticket = self.dtls == "1.3" or not self.stored_sessions
        return self.ticket or (self.reconnect == "resume" and by_ticket)

    @property
    def departures(self) -> dict[str, Any]:
        """The settings that differ from the defaults, for results. Files go by their names."""
        given = self.model_dump(mode="json", exclude_defaults=True, exclude={"name"})
        return given | {key: Path(given[key]).name for key in _FILE_KEYS if key in given}

    def of_first_contact(self) -> Self:
        changes: dict[str, Any] = {"reconnect": "none", "ticket": self.sends_ticket}
        if self.reconnect == "resume":
            changes["fresh_kex"] = None
        return self.model_copy(update=changes)

    def amended(self, changes: Mapping[str, Any]) -> "Profile":
        """Apply options. `mtu` stands for both sides' MTUs, unless one is given too."""
        given = {key: value for key, value in changes.items() if value is not None}
        if "mtu" in given:
            given = dict.fromkeys(("client_mtu", "server_mtu"), given.pop("mtu")) | given
        if "tls" in given:  # It takes the place of an earlier protocol and version.
            given = {"protocol": "tls", "dtls": given["tls"]} | given
        name = "TLS" if given.get("protocol", self.protocol) == "tls" else "DTLS"
        profile = amend(self, given, f"{name} settings")
        for algorithm, file in (
            ("cert", "server_certificate"),
            ("client_cert", "client_certificate"),
        ):
            if algorithm in given and getattr(profile, file):
                raise UsageError(f"{algorithm} can't be chosen: the file in {file} fixes it")
        return profile


def find_profile(name_or_path: str) -> Path:
    return shipped.find("profile", name_or_path, shipped.FIXTURES / "profiles", ".toml")


def load_profile(name_or_path: str | None) -> Profile:
    if name_or_path is None:
        return Profile()
    path = find_profile(name_or_path)
    source = TomlFile(path)
    values = {"name": path.stem} | source.values
    for key in _FILE_KEYS:
        if isinstance(values.get(key), str):
            values[key] = path.parent / typed_path(values[key])
    return source.validate(Profile, values)
