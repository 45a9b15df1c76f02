"""Reads what one handshake offered and agreed. Its messages' formats depend on the ServerHello."""

from collections.abc import Callable
from typing import TypeVar

from aerorig.wire import credentials, offers, shortcuts
from aerorig.wire.cursor import MalformedError
from aerorig.wire.decryption import Keys
from aerorig.wire.hellos import ServerHello
from aerorig.wire.names import SENDERS, Extension, HandshakeType, Sender
from aerorig.wire.readings import Offer, Shortcuts, Terms
from aerorig.wire.reassembly import WholeMessage, of_type
from aerorig.wire.transcript import verify_finished

Value = TypeVar("Value")


class TermsReader:
    def __init__(self, messages: list[WholeMessage], keys: Keys) -> None:
        self._messages, self._keys = messages, keys
        self.malformed: str | None = None
        """The first thing that could not be parsed."""
        if keys.hello is None and of_type(messages, "server", HandshakeType.SERVER_HELLO):
            self.malformed = "the ServerHello"

    def read(self) -> Terms:
        hello, secrets = self._keys.hello, self._keys.secrets
        terms = Terms(offers=self._offers())
        if hello is None:
            return terms
        terms.dtls, terms.cipher_suite, terms.hello = hello.dtls, hello.cipher_suite, hello
        if hello.dtls in ("1.2", "1.3"):
            self._read_credentials(terms, hello)
            self._read_key_exchange(terms, hello)
        if secrets:
            terms.finished = verify_finished(self._messages, secrets, hello.dtls == "1.3")
        return terms

    def _offers(self) -> list[Offer]:
        found = []
        for each in of_type(self._messages, "client", HandshakeType.CLIENT_HELLO):
            try:
                found.append(offers.read_offer(each.body))
            except MalformedError:
                continue
        return found

    def _read_credentials(self, terms: Terms, hello: ServerHello) -> None:
        raw_senders: list[Sender] = []
        try:
            raw_senders = [s for s in SENDERS if shortcuts.sends_raw_key(self._messages, hello, s)]
            terms.shortcuts = shortcuts.read_shortcuts(self._messages, hello)
        except MalformedError:
            terms.shortcuts, self.malformed = Shortcuts(), "a hello, ticket or key"
        for sender in SENDERS:
            if sender not in raw_senders:
                terms.certificates[sender] = self._chain(sender, hello) or []
            terms.signature_scheme[sender] = self._first(
                sender, HandshakeType.CERTIFICATE_VERIFY, credentials.read_signature_scheme
            )
        terms.requested_signatures = self._first(
            "server",
            HandshakeType.CERTIFICATE_REQUEST,
            offers.read_requested_signatures,
            hello.dtls,
        )

    def _read_key_exchange(self, terms: Terms, hello: ServerHello) -> None:
        if hello.dtls == "1.3":
            terms.group = hello.group
            if hello.group is not None:
                offered = terms.offers[-1].shares.get(hello.group) if terms.offers else None
                terms.shares["server"] = hello.extensions[Extension.KEY_SHARE][4:]
                terms.shares["client"] = offered
            return
        exchange = self._first(
            "server",
            HandshakeType.SERVER_KEY_EXCHANGE,
            credentials.read_server_key_exchange,
            hello.cipher_suite,
        )
        if exchange and exchange.key:
            terms.group, terms.prime_bits = exchange.group, exchange.prime_bits
            terms.signature_scheme["server"] = exchange.signature_scheme
            terms.shares["server"] = exchange.key
            terms.shares["client"] = self._first(
                "client",
                HandshakeType.CLIENT_KEY_EXCHANGE,
                credentials.read_client_share,
                hello.cipher_suite,
            )

    def _chain(self, sender: Sender, hello: ServerHello) -> list[bytes] | None:
        return self._first(
            sender, HandshakeType.CERTIFICATE, credentials.read_certificates, hello.dtls
        ) or self._first(
            sender, HandshakeType.COMPRESSED_CERTIFICATE, shortcuts.read_compressed_certificates
        )

    def _first(
        self, sender: Sender, kind: HandshakeType, read: Callable[..., Value], *context: str | None
    ) -> Value | None:
        found = of_type(self._messages, sender, kind)
        try:
            return read(found[0].body, *context) if found else None
        except MalformedError as error:
            name = kind.name.title().replace("_", "")
            self.malformed = self.malformed or str(error) or f"the {sender}'s {name}"
            return None
