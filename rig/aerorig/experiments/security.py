"""Rates what a session is protected against, from the algorithms and chains on the wire."""

from dataclasses import dataclass
from typing import Any

from aerorig.errors import UsageError
from aerorig.evidence.events import Side
from aerorig.evidence.labels import TIERS
from aerorig.experiments.chains import chain_keys
from aerorig.experiments.session import Session
from aerorig.experiments.verdict import Agreed
from aerorig.targets.catalogue import Catalogue
from aerorig.targets.messages import Algorithm
from aerorig.wire.session import Session as Wire


@dataclass(frozen=True)
class Security:
    """None stands for an algorithm that the rig can't see or name, which counts as classical."""

    key_exchanges: list[Algorithm | None]
    signatures: list[Algorithm | None]
    """Of every key from each side's own to its root's. A pre-shared key has none."""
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
        notes = [f"{each.name} has a known weakness: {each.note}" for each in self._weak]
        if self.name_unchecked:
            notes.append("the server's name was not checked, since the profile waives that")
        return [note.removesuffix(".") for note in notes]

    @property
    def _known(self) -> list[Algorithm]:
        return list({a.name: a for a in self.key_exchanges + self.signatures if a}.values())

    @property
    def _weak(self) -> list[Algorithm]:
        return [each for each in self._known if each.standing == "known-weakness"]


def rate_security(session: Session, wire: Wire, agreed: Agreed) -> Security:
    """A reconnection rests on its first contact's key exchange and certificates too."""
    profile, first = session.plan.profile, session.first_contact
    groups = [name for name in (agreed.kex, first and first.result.kex) if name]
    keys = [
        name
        for side in profile.authenticated
        for shown in _showing(side, wire, first.wire if first else None)
        for name in _keys_of(side, shown, session)
    ]
    catalogue = session.bench.workshop.catalogue
    return Security(
        [_find(catalogue, name) for name in groups] or ([] if profile.psk else [None]),
        [_find(catalogue, name) for name in keys] or ([] if profile.psk else [None]),
        name_unchecked=not (profile.check_server_name or "client" in session.foreign),
    )


def _showing(side: Side, wire: Wire, first: Wire | None) -> list[Wire]:
    """Give the handshakes in which a side showed its key, or if there is none the latest."""
    wires = (each for each in (wire, first) if each)
    return [w for w in wires if w.certificates[side] or side in w.shortcuts.raw_keys] or [wire]


def _keys_of(side: Side, wire: Wire, session: Session) -> list[str | None]:
    workshop = session.bench.workshop
    if raw_key := wire.shortcuts.raw_keys.get(side):
        return [workshop.identify(raw_key)]
    held = session.plan.credentials[side].peer_trusts
    return chain_keys(workshop, wire.certificates[side], held)


def _find(catalogue: Catalogue, name: str | None) -> Algorithm | None:
    try:
        return catalogue.find(name) if name else None
    except UsageError:
        return None
