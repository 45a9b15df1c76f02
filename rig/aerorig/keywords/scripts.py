"""Keywords that draft a script: what the scripted peer offers, and where it departs."""

from dataclasses import replace
from typing import Any, Literal

from aerorig.core.errors import UsageError
from aerorig.core.seeds import checked_seed
from aerorig.core.settings import unknown, validate
from aerorig.keywords.context import Keywords, rig_keyword
from aerorig.keywords.trials import not_applicable
from aerorig.protocols.dtls import own_stack
from aerorig.protocols.dtls.scripted import departures
from aerorig.protocols.dtls.scripted.departures import Choice, Packing, RecordForm
from aerorig.protocols.dtls.scripted.edits import from_hex
from aerorig.protocols.dtls.scripted.features import FEATURES
from aerorig.protocols.dtls.scripted.groups import GROUPS, halves_of
from aerorig.protocols.dtls.scripted.script import DTLS_12
from aerorig.wire.names import Extension

_HALVES = {"a curve": "point", "X25519": "x25519", "ML-KEM": "ml_kem"}
_OF_THE_AGENT = {
    "1.2": ("P-256", "P-384", "X25519"),
    "1.3": (
        *("P-256", "P-384", "X25519", "ML-KEM-512", "ML-KEM-768", "ML-KEM-1024"),
        *("X25519MLKEM768", "SecP256r1MLKEM768", "SecP384r1MLKEM1024"),
    ),
}


class ScriptKeywords(Keywords):
    @rig_keyword
    def peer_omits(self, message: str) -> None:
        """Leaves the message out. Numbers and the transcript go on as if it didn't exist."""
        self._depart(departures.Omit(message))

    @rig_keyword
    def peer_repeats(self, message: str) -> None:
        """Sends the message a second time, as a new one with the next ``message_seq``."""
        self._depart(departures.Repeat(message))

    @rig_keyword
    def peer_sends(
        self,
        message: str,
        /,
        *,
        before: str | None = None,
        body: str | None = None,
        count: int = 1,
        **record: Any,
    ) -> None:
        """Adds a message ``before`` another, or else once data has crossed after the handshake.

        ``body`` is hexadecimal, in place of a sound one. ``record`` is as in `Peer Seals`.

        | `Peer Sends` | Finished         | before=Certificate |
        | `Peer Sends` | application data | epoch=0            |
        """
        self._depart(departures.Insert(message, before, body, count, _form(record)))

    @rig_keyword
    def peer_changes(self, message: str, field: str, change: str) -> None:
        """Changes a field. The lengths around it, signatures and the transcript follow.

        | `Peer Changes` | Finished    | verify_data | flipped     |
        | `Peer Changes` | ServerHello | version     | set to feff |
        """
        self._depart(departures.Change(message, field, change))

    @rig_keyword
    def peer_adds_extension(self, message: str, extension: str, data: str = "") -> None:
        """Appends an extension, by its name or as four hexadecimal digits."""
        named = {each.name.lower(): f"{each:04x}" for each in Extension}
        code = named.get(extension.lower(), extension)
        if len(code) != 4 or set(code.lower()) - set("0123456789abcdef"):
            raise UsageError(unknown("extension", extension, named))
        added = f"{code} {len(from_hex(data)):04x} {data}".strip()
        self.peer_changes(message, "extensions", f"followed by {added}")

    @rig_keyword
    def peer_seals(self, message: str, /, **record: Any) -> None:
        """Sends the message in unsound records. docs/reference/conformance.md has the keys.

        | `Peer Seals` | Finished | epoch=0 |
        """
        self._depart(departures.Seal(message, _form(record)))

    @rig_keyword
    def peer_fragments(
        self, message: str, pattern: departures.Pattern = "in order", size: int | None = None
    ) -> None:
        """Sends a handshake message in pieces of ``size`` bytes, or else in about four."""
        self._depart(departures.Fragment(message, pattern, size))

    @rig_keyword
    def peer_packs_its_flights(self, packing: Packing) -> None:
        """Changes how the peer puts its records into datagrams.

        ``twice`` copies each datagram. ``resent`` repeats each flight in new records.
        """
        self._depart(departures.Pack(packing))

    @rig_keyword
    def peer_ignores(self, message: str) -> None:
        """Acts as if the stack's first copy of the message had been lost."""
        self._depart(departures.Ignore(message))

    @rig_keyword
    def peer_replays(self, message: str) -> None:
        """After the handshake, sends the datagrams that first held the message again."""
        self._depart(departures.Replay(message))

    @rig_keyword
    def peer_waits(self, seconds: float) -> None:
        """Lets time pass after the handshake."""
        self._depart(departures.Pause(seconds))

    @rig_keyword
    def peer_changes_address_before(self, message: str) -> None:
        """Sends this message and all later ones to your own server from another UDP port."""
        self._depart(departures.Move(message))

    @rig_keyword
    def peer_chooses_an_unoffered(self, what: Choice) -> None:
        """Takes a cipher suite, group or signature scheme that the stack didn't offer."""
        self._depart(departures.ChooseUnoffered(what))

    @rig_keyword
    def peer_asks_for_a_cookie(self, size: int = 32) -> None:
        """As the server, first sends a HelloVerifyRequest or a HelloRetryRequest."""
        if not 1 <= size <= 16_000:
            raise UsageError(f"a cookie has 1 to 16,000 bytes, not {size}")
        self._agree(cookie_bytes=size)

    @rig_keyword
    def peer_offers_no_key_share(self) -> None:
        """As a DTLS 1.3 client, makes the server ask for one with a HelloRetryRequest."""
        self._agree(shares=())

    @rig_keyword
    def peer_uses_connection_id(
        self, connection_id: str = "c1d0c1d0", *, needed: bool = True
    ) -> None:
        """Asks to be sent this connection ID.

        If that is ``needed`` and the stack doesn't agree, the test is not applicable.
        """
        if len(own := from_hex(connection_id)) > 255:
            raise UsageError("a connection ID has at most 255 bytes")
        self._agree(connection_id=own)
        if needed:
            self.only_if_the_stack("agrees on connection IDs")

    @rig_keyword
    def peer_falls_back(self) -> None:
        """Speaks only DTLS 1.2 to a stack that is set up for 1.3. It must list both versions."""
        stacks = self.context.file.black_boxes.values()
        if not any(len(set(stack.dtls)) == 2 for stack in stacks):
            not_applicable(self.context, "the stack doesn't speak both DTLS versions at once")
        self._agree(versions=(DTLS_12,))
        self.only_if_the_stack("speaks both versions at once")

    @rig_keyword
    def only_if_the_stack(self, feature: str) -> None:
        """Makes the test not applicable unless the control shows an optional feature.

        ``feature`` is ``asks for a cookie``, ``asks for no certificate``, ``agrees on connection
        IDs``, ``wants a connection ID``, ``agrees on secure renegotiation`` or ``speaks both
        versions at once``.
        """
        if feature not in FEATURES:
            raise UsageError(unknown("feature", feature, FEATURES))
        scope = self.context.scope
        scope.draft = replace(scope.draft, needs=(*scope.draft.needs, FEATURES[feature]))

    @rig_keyword
    def use_each_key_exchange_with(
        self, half: Literal["a curve", "X25519", "ML-KEM"], *, hybrid: bool | None = None
    ) -> None:
        """Has scripts run once for each such key exchange of the stack's.

        If the bench lists none, the test is not applicable.
        """
        context = self.context
        file, agent = context.file, context.bench.certificate_agent
        dtls = context.profile.dtls
        listed = [agent.catalogue.find(name) for name in _OF_THE_AGENT[dtls]]
        if file.own_stacks:
            listed = own_stack.algorithms(file, agent, "kex", dtls)
        lacking = {agent.catalogue.spelt(name) for name in file.lacks}
        names = [
            each.name
            for each in listed
            if each.code_point in GROUPS and _HALVES[half] in halves_of(each.code_point)
            if hybrid in (None, each.hybrid) and each.name not in lacking
        ]
        if not names:
            kind = {None: "key exchange", True: "hybrid", False: "plain key exchange"}[hybrid]
            not_applicable(context, f"the bench gives the stack no {kind} with {half}")
        context.scope.draft = replace(context.scope.draft, key_exchanges=tuple(names))

    @rig_keyword
    def use_script_seed(self, seed: int) -> None:
        """Fixes the peer's keys and the certificates, whatever the run's seed."""
        self.context.scope.draft = replace(self.context.scope.draft, seed=checked_seed(seed))

    def _depart(self, departure: departures.Departure) -> None:
        scope = self.context.scope
        scope.draft = replace(scope.draft, departures=(*scope.draft.departures, departure))
        scope.untried.append(str(departure))

    def _agree(self, **terms: Any) -> None:
        scope = self.context.scope
        scope.draft = replace(scope.draft, terms=replace(scope.draft.terms, **terms))


def _form(settings: dict[str, Any]) -> RecordForm:
    return validate(RecordForm, settings, "the record's settings")
