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


class _List(_Table):
    allowed: Annotated[list[str], _AS_TEXTS, Field(min_length=1)]
    forbidden: Annotated[list[str], _AS_TEXTS] = []  # noqa: RUF012
    """These are taken out of `allowed`."""


class _Certificates(_Table):
    least_rsa_bits: int = Field(ge=0)
    least_curve_bits: int = Field(ge=0)
    hashes: Annotated[list[Hash], _AS_TEXTS]
    distrust_short_roots: bool


class _Dtls12(_Table):
    extended_master_secret: bool
    renegotiation_info: bool
    no_compression: bool


class _Cookies(_Table):
    always: bool
    bound_to_hello: bool
    most_amplification: float = Field(gt=0)


class _Freshness(_Table):
    key_shares: bool


class _PostQuantum(_Table):
    key_exchange: Literal["required", "preferred", "optional"]
    certificates: Literal["required", "optional"]


class PolicyFile(Settings):
    version: Literal[1] = 1
    versions: _List
    suites: _List
    groups: _List
    signatures: _List
    certificates: _Certificates
    dtls12: _Dtls12
    cookies: _Cookies
    freshness: _Freshness
    post_quantum: _PostQuantum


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
