"""A policy's rules. See docs/reference/policy.md; fixtures/policies has the default."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, get_args

from pydantic import BeforeValidator, Field

from aerorig.analysis.policy.registry import Listed, Registry
from aerorig.core.settings import Settings

Rule = Literal[
    Listed,
    "certificates",
    "dtls12",
    "cookies",
    "freshness",
    "post_quantum",
    "post_quantum_certificates",
]
"""Each is a table of the file, but for the last, which is a key of the one before."""
RULES: tuple[Rule, ...] = get_args(Rule)
TABLES = RULES[:-1]

_AS_TEXTS = BeforeValidator(
    lambda given: [str(each) for each in (given if isinstance(given, list) else [given])]
)
Hash = Annotated[
    Literal["md5", "sha1", "sha224", "sha256", "sha384", "sha512"],
    BeforeValidator(lambda given: re.sub(r"[-_\s]", "", str(given).lower())),
]


class _Table(Settings):
    source: str | None = None
    """Your reference for this table's rules, which a failure quotes."""


class _List(_Table):
    allowed: Annotated[list[str], _AS_TEXTS, Field(min_length=1)]
    """The names that are allowed. All else is forbidden. In a name, `*` stands for any text."""
    forbidden: Annotated[list[str], _AS_TEXTS] = []  # noqa: RUF012
    """Names to take out of `allowed`."""


class _Certificates(_Table):
    least_rsa_bits: int = Field(ge=0)
    """The shortest RSA key in a chain that a side presents."""
    least_curve_bits: int = Field(ge=0)
    """The shortest elliptic-curve key in such a chain."""
    hashes: Annotated[list[Hash], _AS_TEXTS]
    """The hashes that an issuer's signature may use."""
    distrust_short_roots: bool
    """Whether a stack must refuse a root whose key is too short, even one that it was told to
    trust."""


class _Dtls12(_Table):
    extended_master_secret: bool
    """Whether a client must offer the extended master secret, and a server take it up."""
    renegotiation_info: bool
    """The same for secure renegotiation."""
    no_compression: bool
    """Whether a stack must do without compression of records."""


class _Cookies(_Table):
    always: bool
    """Whether a server must demand a cookie even where it would keep to `most_amplification`."""
    bound_to_hello: bool
    """Whether a cookie may be good only in the hello that it was issued for."""
    most_amplification: float = Field(gt=0)
    """How many bytes a server may send to an unverified address, for each byte from it."""


class _Freshness(_Table):
    key_shares: bool
    """Whether each key share must be new. Random values must be, under any policy."""


class _PostQuantum(_Table):
    key_exchange: Literal["required", "preferred", "optional"]
    """With `preferred`, a stack whose bench lists a post-quantum group must use it with any peer
    that has it too."""
    certificates: Literal["required", "optional"]
    """Whether certificates must be post-quantum."""


class PolicyFile(Settings):
    version: Literal[1] = 1
    """The version of this file format."""
    versions: _List
    """The protocol versions that a stack may offer and accept."""
    suites: _List
    """Its cipher suites."""
    groups: _List
    """Its key exchange groups."""
    signatures: _List
    """Its signature schemes."""
    certificates: _Certificates
    """The strength of certificates."""
    dtls12: _Dtls12
    """The safeguards that DTLS 1.2 needs."""
    cookies: _Cookies
    """How a server verifies a client's address."""
    freshness: _Freshness
    """What must be new in each handshake."""
    post_quantum: _PostQuantum
    """Whether post-quantum algorithms must be used."""


@dataclass(frozen=True)
class Policy:
    file: PolicyFile
    paths: list[Path]
    """The user's file, then the default if that gave any key."""
    sha256: str
    """Of the first of those."""
    citations: dict[Rule, str]
    """Where each rule is written, and its source."""
    registries: dict[Listed, Registry]
    allowed: dict[Listed, set[int]]

    def forbidden(self, kind: Listed, among: Iterable[int] | None = None) -> list[int]:
        """Give those that it doesn't allow, among some code points or all that have a name."""
        codes = self.registries[kind].names if among is None else among
        return [each for each in dict.fromkeys(codes) if each not in self.allowed[kind]]

    def citation(self, rule: Rule) -> str:
        return self.citations[rule if rule in TABLES else "post_quantum"]

    def names(self, kind: Listed, codes: Iterable[int]) -> tuple[str, ...]:
        prefix = "DTLS " if kind == "versions" else ""
        return tuple(prefix + self.registries[kind].name(each) for each in codes)

    def named(self, kind: Listed, codes: Iterable[int]) -> str:
        return ", ".join(self.names(kind, codes))

    def is_post_quantum(self, kind: Listed, code: int | None) -> bool:
        return code in self.registries[kind].post_quantum
