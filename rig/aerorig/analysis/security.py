"""Rates what a session is protected against, from the algorithms and chains on the wire."""

from dataclasses import dataclass
from typing import Any

from aerorig.analysis.dtls_record import DtlsRecord
from aerorig.analysis.labels import TIERS
from aerorig.analysis.verdict import keys_shown
from aerorig.events import AlgorithmFacts


@dataclass(frozen=True)
class Security:
    """None stands for an algorithm that the rig can't see or name, which counts as classical."""

    key_exchanges: list[AlgorithmFacts | None]
    signatures: list[AlgorithmFacts | None]
    """Of every key in each side's chain, or trusted by its peer. A pre-shared key has none."""
    name_unchecked: bool

    def fields(self, *, ok: bool) -> dict[str, Any]:
        """Give the result's fields. A failed handshake protects nothing, so it has no tier."""
        keys, certificates = (
            all(each and each.post_quantum for each in part)
            for part in (self.key_exchanges, self.signatures)
        )
        levels = [each.level or 0 for each in self._known if each.post_quantum]
        return {
            "security_tier": TIERS[2 * keys + certificates] if ok else None,
            "security_level": min(levels, default=0) if ok else None,
            "security_weakness": [each.name for each in self._weak],
        }

    @property
    def warnings(self) -> list[str]:
        notes = [f"{each.name} has a known weakness: {each.weakness}" for each in self._weak]
        if self.name_unchecked:
            notes.append("the server's name was not checked, since the profile waives that")
        return [note.removesuffix(".") for note in notes]

    @property
    def _known(self) -> list[AlgorithmFacts]:
        return list({a.name: a for a in self.key_exchanges + self.signatures if a}.values())

    @property
    def _weak(self) -> list[AlgorithmFacts]:
        return [each for each in self._known if each.weakness]


def rate_security(dtls: DtlsRecord) -> Security:
    """A reconnection rests on its first contact's key exchange and certificates too."""
    expected, handshakes = dtls.planned.expected, list(filter(None, (dtls, dtls.first_contact)))
    groups = [
        each.ended.kex if each.ended.group == each.wire.group else None
        for each in handshakes
        if each.wire.group is not None
    ]
    keys: list[AlgorithmFacts | None] = []
    for side in expected.authenticated:
        shown = filter(None, (keys_shown(each, side) for each in handshakes))
        keys += [key for each in shown for key in each.chain] or [None]
    nothing: list[AlgorithmFacts | None] = [] if expected.psk else [None]
    return Security(groups or nothing, keys or nothing, expected.server_name == "waived")
