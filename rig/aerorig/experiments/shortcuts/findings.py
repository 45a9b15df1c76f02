"""Says from the wire which shortcuts a handshake took, and holds that against its profile."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from aerorig.evidence.events import SIDES, Side
from aerorig.evidence.log import RunRecord
from aerorig.experiments.plan import Plan
from aerorig.experiments.result import HandshakeKind, HandshakeResult
from aerorig.experiments.shortcuts.orders import PSK_IDENTITY
from aerorig.experiments.traffic import read_wire
from aerorig.wire.session import Session as Wire

_SESSION_ID_BYTES = 32
"""A ticket no longer than this has no room for the session's secret beside its own protection."""
_KINDS: dict[HandshakeKind, str] = {
    "full": "a full handshake",
    "resumed": "a resumption",
    "psk": "a handshake with a pre-shared key",
    "none": "no handshake",
}


@dataclass(frozen=True)
class FirstContact:
    result: HandshakeResult
    wire: Wire
    record: RunRecord


def read_carried_on(first_contact: FirstContact, record: RunRecord) -> Wire:
    """Read a session that carried on: the first contact's terms, without its traffic."""
    first, whole = first_contact.wire, read_wire(first_contact.record, record)
    before = len(first.datagrams)
    return replace(
        whole,
        datagrams=whole.datagrams[before:],
        messages=[each for each in whole.messages if each.datagram >= before],
        alerts=[each for each in whole.alerts if each.datagram >= before],
        application_data={
            side: whole.application_data[side][len(first.application_data[side]) :]
            for side in SIDES
        },
    )


class Findings:
    def __init__(self, plan: Plan, wire: Wire, first: FirstContact | None) -> None:
        self._plan = plan
        self._wire = wire
        self._first = first
        self._seen = wire.shortcuts

    def faults(self) -> Iterator[str]:
        profile, seen = self._plan.profile, self._shortcuts()
        if self._kind != self._planned_kind:
            shown = _KINDS[self._kind] if self._kind else "neither a ticket nor the rig's key"
            yield f"the wire shows {shown}, not {_KINDS[self._planned_kind]}"
        signs = bool(self._plan.shown_certs) and self._kind != "none"
        wanted = {
            "stored session": profile.stored_sessions and self._kind == "resumed",
            "reused key": profile.reuse_kex_key and self._first is not None,
            "decoy share": profile.decoy_share and profile.exchanges_keys,
            "raw keys": profile.raw_keys and signs,
            "compressed certificates": profile.compress_certificates and signs,
        }
        for name in (name for name, asked in wanted.items() if asked and name not in seen):
            yield f"the wire shows no {name}"
        if "reused key" in seen and not profile.reuse_kex_key:
            yield "the key exchange used the first contact's key again"

    def fields(self, leaves: dict[Side, str | None], *, ok: bool) -> dict[str, Any]:
        """Give the result's fields. `leaves` has the algorithm that each side signed with."""
        fields: dict[str, Any] = {"handshake": self._kind, "shortcuts": self._shortcuts()}
        if ok:
            fields["forward_secrecy"] = (
                self._kind != "none"
                and self._wire.group is not None
                and not self._plan.profile.reuse_kex_key
            )
            for side in SIDES:
                fields[f"{side}_authentication"] = self._authentication(side, leaves[side])
        if first := self._first and self._first.result:
            fields |= {
                "stage": "reconnection",
                "first_contact_link": first.link,
                "first_contact_s": first.link_s,
                "first_contact_bytes": first.total_bytes,
            }
        return fields

    @property
    def _planned_kind(self) -> HandshakeKind:
        profile = self._plan.profile
        if profile.reconnect != "none":
            return "resumed" if profile.reconnect == "resume" else "none"
        return "psk" if profile.psk else "full"

    @property
    def _kind(self) -> HandshakeKind | None:
        """None if there is no telling."""
        identity = self._seen.identity
        if self._wire.dtls is None:
            return None
        if not any(each.handshake_bytes for each in self._wire.datagrams):
            return "none"
        if identity is None:
            return "full"
        if identity == PSK_IDENTITY.encode():
            return "psk"
        earlier = self._first and self._first.wire.shortcuts
        issued = [*earlier.tickets, earlier.session_id] if earlier else []
        return "resumed" if identity and identity in issued else None

    def _shortcuts(self) -> list[str]:
        if self._kind == "none":
            return []
        seen, group = self._seen, self._wire.group
        signers = set(self._plan.shown_certs)
        earlier_key = self._first and self._first.wire.shortcuts.kex_key
        signs = {
            "stored session": self._kind == "resumed"
            and len(seen.identity or b"") <= _SESSION_ID_BYTES,
            "reused key": seen.kex_key is not None and seen.kex_key == earlier_key,
            "decoy share": seen.cookie
            and [group in shares for shares in seen.shares_offered] == [False, True],
            "raw keys": bool(signers) and signers == set(seen.raw_keys),
            "compressed certificates": bool(signers) and signers == set(seen.compressed),
        }
        return [name for name, shown in signs.items() if shown]

    def _authentication(self, side: Side, algorithm: str | None) -> str | None:
        if self._first and self._kind in ("resumed", "none"):
            earlier = getattr(self._first.result, f"{side}_authentication")
            return "none" if earlier == "none" else f"{earlier}, at the first contact"
        if self._kind == "psk":
            return "pre-shared key"
        if algorithm is None:
            return "none"
        return f"{algorithm} {'raw key' if side in self._seen.raw_keys else 'certificate'}"
