"""The versions, suites, groups and signature schemes that a policy can name."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal

from aerorig.wire.algorithms import (
    GROUP_NAMES,
    POST_QUANTUM_GROUPS,
    POST_QUANTUM_SIGNATURES,
    SIGNATURE_NAMES,
)
from aerorig.wire.names import VERSIONS
from aerorig.wire.suites import FALLBACK_SIGNAL, RENEGOTIATION_SIGNAL, SUITE_NAMES

Listed = Literal["versions", "suites", "groups", "signatures"]
LISTED: tuple[Listed, ...] = ("versions", "suites", "groups", "signatures")


@dataclass
class Registry:
    """The names of one kind of code point."""

    names: dict[int, str]
    post_quantum: set[int] = field(default_factory=set)
    aliases: dict[str, int] = field(default_factory=dict)
    separator: str = ""
    """What `-` and `_` count as. Without one, TLS_ECDHE_* would match TLS_ECDH_ECDSA_…"""

    def name(self, code: int) -> str:
        return self.names.get(code, f"0x{code:04X}")

    def add(self, code: int, name: str, aliases: Iterable[str], *, post_quantum: bool) -> None:
        self.names.setdefault(code, name)
        self.aliases |= dict.fromkeys((name, *aliases), code)
        self.post_quantum |= {code} if post_quantum else set()

    def matching(self, pattern: str) -> set[int]:
        """A pattern is a number in hexadecimal, or a name in which * stands for any text."""
        if re.fullmatch("0x[0-9a-f]{1,4}", folded := self._fold(pattern)):
            return {int(folded, 16)}
        wanted = re.compile(".*".join(map(re.escape, re.split(r"\*+", folded))))
        by_alias = {code for alias, code in self.aliases.items() if self._fold(alias) == folded}
        return by_alias | {
            code for code, name in self.names.items() if wanted.fullmatch(self._fold(name))
        }

    def _fold(self, name: str) -> str:
        return re.sub(r"[-_\s]", self.separator, name.strip().lower())

    @property
    def spellings(self) -> Iterator[str]:
        yield from (*self.names.values(), *self.aliases)


def standard_registries() -> dict[Listed, Registry]:
    signals = (RENEGOTIATION_SIGNAL, FALLBACK_SIGNAL)
    return {
        "versions": Registry(dict(VERSIONS), aliases={f"DTLS{v}": c for c, v in VERSIONS.items()}),
        "suites": Registry(
            {c: name for c, name in SUITE_NAMES.items() if c not in signals}, separator="_"
        ),
        "groups": Registry(dict(GROUP_NAMES), set(POST_QUANTUM_GROUPS)),
        "signatures": Registry(dict(SIGNATURE_NAMES), set(POST_QUANTUM_SIGNATURES)),
    }
