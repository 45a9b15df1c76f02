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
    name: str = "default"

    protocol: Literal["dtls", "tls"] = "dtls"
    dtls: Version = "1.3"
    """The version, of either protocol."""
    kex: str = "X25519MLKEM768"
    cipher_suite: str | None = None
    offer: Literal["chosen", "stock", "long"] = "chosen"
    cookie: bool = False
    ticket: bool = False
    client_mtu: Mtu = 1200
    server_mtu: Mtu = 1200
    timer: Literal["link", "stock"] | Annotated[float, Field(ge=0.1, le=LONGEST_TIMER_S)] = "link"

    ip_mtu: IpMtu | None = None
    initial_window: InitialWindow | None = None
    congestion_control: CongestionControl | None = None

    mutual: bool = False
    cert: str = "ECDSA-P384"
    client_cert: str | None = None
    chain_length: int = Field(2, ge=2, le=8)
    send: Literal["leaf", "without-root", "all"] = "leaf"
    minimal_certificates: bool = False
    server_issuer: Issuer = "trusted"
    client_issuer: Issuer = "trusted"
    server_flaw: Flaw = "none"
    client_flaw: Flaw = "none"
    check_revocation: bool = False

    server_dtls: Version | None = None
    client_dtls: Version | None = None
    server_kex: Names = ()
    client_kex: Names = ()

    server_certificate: Path | None = None
    server_key: Path | None = None
    client_certificate: Path | None = None
    client_key: Path | None = None
    trust: Path | None = None
    revocation_list: Path | None = None
    server_name: str | None = None
    check_server_name: bool = True
    certificate_time: AwareDatetime | None = None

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
