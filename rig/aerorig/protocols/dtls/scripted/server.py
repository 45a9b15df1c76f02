"""The scripted peer as the server."""

from collections.abc import Collection, Sequence

from aerorig.protocols.dtls.scripted.departures import Choice, ChooseUnoffered
from aerorig.protocols.dtls.scripted.groups import FFDHE2048, GROUPS, LAST_CURVE, Exchange
from aerorig.protocols.dtls.scripted.inbox import Message
from aerorig.protocols.dtls.scripted.peer import Peer, listed_codes
from aerorig.protocols.dtls.scripted.script import DTLS_10, DTLS_12, DTLS_13, RESERVED
from aerorig.wire.cursor import Cursor
from aerorig.wire.hellos import ClientHello, read_client_hello
from aerorig.wire.names import Extension
from aerorig.wire.secrets import FIRST_APPLICATION_EPOCH, HANDSHAKE_EPOCH
from aerorig.wire.suites import RENEGOTIATION_SIGNAL, is_of_dtls_13, suite_name


class Server(Peer):
    _has_answered = False

    def _take(self, message: Message) -> None:
        state = self.state
        state.keys.add(message.kind, message.sequence, message.body)
        match message.name:
            case "ClientHello" if not self._has_answered:
                self._answer(read_client_hello(message.body))
            case "ClientKeyExchange" if state.version == DTLS_12 and state.can_protect:
                cursor = Cursor(message.body)
                is_point = state.exchange.group <= LAST_CURVE
                state.exchange.take_answer(cursor.vector(1 if is_point else 2))
                state.premaster = state.exchanged_premaster
                self._enter_12(extended=self._extends_master_secret)
            case "Finished" if self._has_answered:
                self.complete, self.writer.unanswered = True, []
                if not state.is_13:
                    self._finish_12()

    def _answer(self, hello: ClientHello) -> None:
        state, extensions = self.state, dict(hello.extensions)
        suites = listed_codes(len(hello.cipher_suites).to_bytes(2) + hello.cipher_suites)
        if RENEGOTIATION_SIGNAL in suites:
            extensions[Extension.RENEGOTIATION_INFO] = b"\0"
        state.randoms["client"], state.their_extensions = hello.random, extensions
        self._negotiate(hello, suites)
        shares = _shares(extensions.get(Extension.KEY_SHARE, b""))
        state.asks_for_share = state.is_13 and state.exchange.group not in shares
        insists = any(each.what == "group" for each in self.script.of(ChooseUnoffered))
        if not state.retried and (
            state.terms.cookie_bytes or (state.asks_for_share and not insists)
        ):
            self._retry()
            return
        self._has_answered = True
        self._take_connection_id()
        if state.is_13:
            if not state.asks_for_share:
                state.exchange.take_opening(shares[state.exchange.group])
            self._answer_13()
        else:
            self._answer_12()

    def _negotiate(self, hello: ClientHello, suites: list[int]) -> None:
        state, terms = self.state, self.state.terms

        def offered(kind: Extension, length_bytes: int = 2) -> list[int]:
            return listed_codes(hello.extensions.get(kind, b""), length_bytes)

        versions = offered(Extension.SUPPORTED_VERSIONS, 1) or [hello.version, DTLS_10]
        version = _first(terms.versions, versions)
        fitting = [s for s in terms.suites if is_of_dtls_13(suite_name(s)) == (version == DTLS_13)]
        state.agree(version, self._choose("cipher suite", fitting or terms.suites, suites))
        self.records.version = max(version, DTLS_12)
        groups: Sequence[int] = terms.groups
        if not state.is_13 and state.key_exchange_12.startswith("DH"):
            groups = [each for each in groups if each >> 8 == FFDHE2048 >> 8] or [FFDHE2048]
        spare = [each for each in reversed(GROUPS) if each <= LAST_CURVE]
        group = self._choose("group", groups, offered(Extension.SUPPORTED_GROUPS), spare)
        state.exchange = Exchange(group, state.random)
        wanted = offered(Extension.SIGNATURE_ALGORITHMS)
        state.scheme = self._choose("signature scheme", terms.signatures, wanted)

    def _choose(
        self, what: Choice, own: Sequence[int], offered: Collection[int], spare: Sequence[int] = ()
    ) -> int:
        for each in self.script.of(ChooseUnoffered):
            if each.what == what:
                self.writer.unmarked.append(each)
                return next(code for code in (*spare, *own, RESERVED) if code not in offered)
        return _first(own, offered)

    def _retry(self) -> None:
        state = self.state
        state.retried, state.cookie = True, state.random.randbytes(state.terms.cookie_bytes)
        if state.is_13:
            state.keys.fold_first_hello()
            self.writer.step("HelloRetryRequest")
        else:
            self.writer.step("HelloVerifyRequest")
            state.keys.forget_transcript()

    def _say_hello(self) -> None:
        self.state.randoms["server"] = self.state.own_random
        self.writer.step("ServerHello")
        self._note_hello("ServerHello")

    def _answer_13(self) -> None:
        state, writer = self.state, self.writer
        self._say_hello()
        if sent := writer.built.get("ServerHello"):
            state.exchange.note_sent(sent)
        # Without a share, a careless client takes zeros, as for a pre-shared key: RFC 8446, 7.1.
        has_share = sent is None or sent.read("key_share") is not None
        zeros = bytes(state.keys.suite.hash.digest_size)
        state.keys.derive_handshake(state.exchange.secret if has_share else zeros)
        self._enter_13(HANDSHAKE_EPOCH)
        writer.epoch = HANDSHAKE_EPOCH
        request = ["CertificateRequest"] * state.setup.mutual
        for name in (
            "EncryptedExtensions",
            *request,
            "Certificate",
            "CertificateVerify",
            "Finished",
        ):
            writer.step(name)
        state.keys.derive_application()
        self._enter_13(FIRST_APPLICATION_EPOCH)
        writer.epoch = FIRST_APPLICATION_EPOCH

    def _answer_12(self) -> None:
        state = self.state
        self._say_hello()
        suite = suite_name(state.suite)
        is_signed = "_anon_" not in suite and "_PSK_" not in suite
        names = {
            "Certificate": is_signed,
            "ServerKeyExchange": "DHE_" in suite or "_anon_" in suite,
            "CertificateRequest": is_signed and state.setup.mutual,
            "ServerHelloDone": True,
        }
        for name in (name for name, is_due in names.items() if is_due):
            self._step_12(name)
        if sent := self.writer.built.get("ServerKeyExchange"):
            state.exchange.note_sent(sent)

    def _finish_12(self) -> None:
        """No timer resends the last flight. The client's own resend asks for it."""
        for name in ("ChangeCipherSpec", "Finished"):
            self._step_12(name)
        self.writer.flush()
        self._last_flight, self.writer.unanswered = self.writer.unanswered, []


def _first(own: Sequence[int], offered: Collection[int]) -> int:
    return next((each for each in own if each in offered), own[0])


def _shares(extension: bytes) -> dict[int, bytes]:
    entries, shares = Cursor(Cursor(extension).vector(2) if extension else b""), {}
    while entries.remaining:
        group = entries.number(2)
        shares[group] = entries.vector(2)
    return shares
