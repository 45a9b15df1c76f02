"""Says from the wire which shortcuts a handshake took, and holds that against its profile."""

from collections.abc import Iterator
from typing import Any

from aerorig.analysis.dtls_record import DtlsRecord
from aerorig.core.ids import SIDES, Side
from aerorig.events import (
    PSK_IDENTITY,
    DatagramLost,
    DatagramSent,
    EndpointChanged,
    FaultInjected,
    HandshakeKind,
    MessageReceived,
)
from aerorig.wire.records import from_connection_id
from aerorig.wire.secrets import EARLY_EPOCH

_SESSION_ID_BYTES = 32
"""A ticket no longer than this has no room for the session's secret beside its own protection."""
_KINDS: dict[HandshakeKind, str] = {
    "full": "a full handshake",
    "resumed": "a resumption",
    "psk": "a handshake with a pre-shared key",
    "none": "no handshake",
}


class ShortcutsShown:
    def __init__(self, dtls: DtlsRecord) -> None:
        self._dtls = dtls
        self._expected = dtls.planned.expected
        self._wire = dtls.wire
        self._first = dtls.first_contact
        self._seen = dtls.wire.shortcuts

    def obstacles(self) -> Iterator[str]:
        """These come before an endpoint's own failure, which would only be their effect."""
        if "early data" in self._expected.shortcuts and len(self._wire.offers) > 1:
            yield (
                "the wire shows no early data, since the server asked for a second hello; the "
                "first must hold a key share, which may take a larger client_mtu"
            )

    def departures(self) -> Iterator[str]:
        expected, seen = self._expected, self._shortcuts()
        if self._kind != expected.kind:
            shown = _KINDS[self._kind] if self._kind else "neither a ticket nor the rig's key"
            yield f"the wire shows {shown}, not {_KINDS[expected.kind]}"
        yield from (f"the wire shows no {name}" for name in expected.shortcuts if name not in seen)
        if "reused key" in seen and not expected.reuses_key:
            yield "the key exchange used the first contact's key again"
        if "early data" in seen and not (self._took_data_early() or self._was_disturbed()):
            yield "the server took no message before the handshake's end"

    def fields(self, leaves: dict[Side, str | None], *, ok: bool) -> dict[str, Any]:
        """Give the result's fields. `leaves` has the algorithm that each side signed with."""
        fields: dict[str, Any] = {"handshake": self._kind, "shortcuts": self._shortcuts()}
        if ok:
            fields["forward_secrecy"] = (
                self._kind != "none"
                and self._wire.group is not None
                and not self._expected.reuses_key
                and not self._seen.early_data
            )
            for side in SIDES:
                fields[f"{side}_authentication"] = self._authentication(side, leaves[side])
        if first := dict(self._first.result) if self._first else None:
            fields |= {
                "stage": "reconnection",
                "first_contact_link": first["link"],
                "first_contact_s": first["link_s"],
                "first_contact_bytes": first["total_bytes"],
            }
        return fields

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
        signs = {} if self._kind == "none" else self._signs_in_the_handshake()
        return [name for name, shown in (signs | self._signs_in_the_records()).items() if shown]

    def _signs_in_the_handshake(self) -> dict[str, bool]:
        seen, group = self._seen, self._wire.group
        signers = set(self._expected.certificates)
        earlier_key = self._first and self._first.wire.shortcuts.kex_key
        return {
            "stored session": self._kind == "resumed"
            and len(seen.identity or b"") <= _SESSION_ID_BYTES,
            "reused key": seen.kex_key is not None and seen.kex_key == earlier_key,
            "decoy share": seen.cookie
            and [group in shares for shares in seen.shares_offered] == [False, True]
            and bool(seen.shares_offered[0]),
            "raw keys": bool(signers) and signers == set(seen.raw_keys),
            "compressed certificates": bool(signers) and signers == set(seen.compressed),
        }

    def _signs_in_the_records(self) -> dict[str, bool]:
        own = [(sent, read) for sent, read in self._dtls.datagrams if sent.sender == "client"]
        earlier = self._first.of(DatagramSent) if self._first else []
        epochs = [read.data_epochs for _, read in own if read.data_epochs]
        early = {EARLY_EPOCH} if self._wire.dtls == "1.3" else set()  # It can have no ID yet.
        messages = [sent.payload for sent, read in own if set(read.data_epochs) - early]
        ids = tuple(self._wire.connection_ids["client"])
        return {
            "new address": bool(earlier and own)
            and {sent.flow for sent, _ in own}.isdisjoint(sent.flow for sent in earlier),
            "connection ID": bool(messages)
            and all((from_connection_id(each) or b"").startswith(ids) for each in messages),
            "early data": self._seen.early_data and epochs[:1] == [[EARLY_EPOCH]],
        }

    def _took_data_early(self) -> bool:
        own = (
            each
            for each in self._dtls.record.events
            if isinstance(each, MessageReceived | EndpointChanged) and each.side == "server"
        )
        return isinstance(next(own, None), MessageReceived)

    def _was_disturbed(self) -> bool:
        """DTLS doesn't resend early data, and the rig does so only after the handshake."""
        dtls = self._dtls
        return bool(dtls.of(DatagramLost) or dtls.of(FaultInjected) or dtls.planned.drop)

    def _authentication(self, side: Side, algorithm: str | None) -> str | None:
        if self._first and self._kind in ("resumed", "none"):
            earlier = getattr(self._first.result, f"{side}_authentication")
            return "none" if earlier == "none" else f"{earlier}, at the first contact"
        if self._kind == "psk":
            return "pre-shared key"
        if algorithm is None:
            return "none"
        return f"{algorithm} {'raw key' if side in self._seen.raw_keys else 'certificate'}"
