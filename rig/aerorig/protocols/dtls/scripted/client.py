"""The scripted peer as the client."""

from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import padding, rsa

from aerorig.protocols.dtls.scripted.departures import SECOND_HELLO, ChooseUnoffered
from aerorig.protocols.dtls.scripted.groups import FFDHE2048, LAST_CURVE, Exchange, FiniteField
from aerorig.protocols.dtls.scripted.inbox import Message
from aerorig.protocols.dtls.scripted.peer import Peer, listed_codes
from aerorig.protocols.dtls.scripted.script import DTLS_12, DTLS_13, RESERVED
from aerorig.wire.credentials import read_certificates
from aerorig.wire.cursor import Cursor
from aerorig.wire.hellos import ServerHello, read_extensions, read_server_hello
from aerorig.wire.names import Extension
from aerorig.wire.secrets import FIRST_APPLICATION_EPOCH, HANDSHAKE_EPOCH

_MOST_HELLOS = 3
_LARGEST_FIRST_SHARE_BYTES = 1250
"""A larger one waits for a HelloRetryRequest, so that the first hello needs no fragments."""


class Client(Peer):
    _hellos = 0
    _is_asked_for_certificate = False
    _server_certificate = b""

    def start(self) -> None:
        state, terms = self.state, self.state.terms
        if terms.shares is not None:
            state.shares = [Exchange(group, state.random) for group in terms.shares]
        elif DTLS_13 in terms.versions:
            size = sum(len(each.content) for each in state.exchange.share())
            state.shares = state.shares if size <= _LARGEST_FIRST_SHARE_BYTES else []
        if DTLS_13 not in terms.versions:
            self.records.version = terms.versions[0]
        self._say_hello()
        self.writer.flush()

    def _say_hello(self) -> None:
        self._hellos += 1
        name = "ClientHello" if self._hellos == 1 else SECOND_HELLO
        if self._hellos <= _MOST_HELLOS and (sent := self.writer.step(name)):
            self._note_hello(name)
            for each in self.state.shares:
                each.note_sent(sent)

    def _take(self, message: Message) -> None:
        state, keys = self.state, self.state.keys
        if message.name == "HelloVerifyRequest":
            state.cookie = Cursor(message.body[2:]).vector(1)
            state.agree(DTLS_12, state.suite)
            keys.forget_transcript()
            self._say_hello()
            return
        hello = (
            self._agree(message) if message.name in ("ServerHello", "HelloRetryRequest") else None
        )
        if message.name == "HelloRetryRequest":
            keys.fold_first_hello()
        keys.add(message.kind, message.sequence, message.body)
        match message.name:
            case "HelloRetryRequest" if hello:
                self._retry(hello)
            case "ServerHello" if hello:
                self._take_server_hello(hello)
            case "Certificate" if not state.is_13:
                self._server_certificate = next(iter(read_certificates(message.body, "1.2")), b"")
            case "ServerKeyExchange":
                self._take_server_key(Cursor(message.body))
            case "CertificateRequest":
                self._take_request(Cursor(message.body))
            case "ServerHelloDone" if state.version == DTLS_12 and state.can_protect:
                self._finish_12()
            case "Finished" if state.is_13:
                self._finish_13()
            case "Finished":
                self.complete, self.writer.unanswered = True, []

    def _agree(self, message: Message) -> ServerHello:
        hello = read_server_hello(message.body)
        suite = Cursor(message.body[35 + len(hello.session_id) :]).number(2)
        self.state.agree(hello.version, suite)
        return hello

    def _retry(self, hello: ServerHello) -> None:
        state = self.state
        if cookie := hello.extensions.get(Extension.COOKIE):
            state.cookie = Cursor(cookie).vector(2)
        if group := hello.extensions.get(Extension.KEY_SHARE):
            state.shares = [Exchange(Cursor(group).number(2), state.random)]
        self._say_hello()

    def _take_server_hello(self, hello: ServerHello) -> None:
        state = self.state
        state.randoms["server"], state.their_extensions = hello.random, hello.extensions
        self._take_connection_id()
        if not (state.is_13 and state.can_protect):
            return
        share = Cursor(hello.extensions.get(Extension.KEY_SHARE, b""))
        group, answer = share.number(2), share.vector(2)
        state.exchange = next((e for e in state.shares if e.group == group), state.exchange)
        state.exchange.take_answer(answer)
        state.keys.derive_handshake(state.exchange.secret)
        self._enter_13(HANDSHAKE_EPOCH)
        self.writer.epoch = HANDSHAKE_EPOCH

    def _take_server_key(self, cursor: Cursor) -> None:
        state = self.state
        if state.key_exchange_12.startswith("DH"):
            prime, generator = (int.from_bytes(cursor.vector(2)) for _ in range(2))
            half = FiniteField(prime, generator, state.random)
            state.exchange, key = Exchange(FFDHE2048, state.random, half), cursor.vector(2)
        else:
            _curve_type, group = cursor.number(1), cursor.number(2)
            state.exchange = Exchange(group, state.random)
            key = cursor.vector(1 if group <= LAST_CURVE else 3)
        state.exchange.take_opening(key)

    def _take_request(self, cursor: Cursor) -> None:
        state, self._is_asked_for_certificate = self.state, True
        state.has_no_certificate = not state.setup.mutual
        first = cursor.vector(1)
        if state.is_13:
            state.request_context = first
            wanted = listed_codes(read_extensions(cursor).get(Extension.SIGNATURE_ALGORITHMS, b""))
        else:
            wanted = listed_codes(cursor.take(cursor.remaining))
        schemes = state.setup.signer.schemes
        state.scheme = next((each for each in schemes if each in wanted), schemes[0])
        unwanted = [each for each in (*schemes, RESERVED) if each not in wanted]
        for each in self.script.of(ChooseUnoffered):
            if each.what == "signature scheme" and unwanted:
                state.scheme = unwanted[0]
                self.writer.unmarked.append(each)

    @property
    def _authentication(self) -> list[str]:
        if not self._is_asked_for_certificate:
            return []
        return ["Certificate", "CertificateVerify"] if self.state.setup.mutual else ["Certificate"]

    def _finish_13(self) -> None:
        self.state.keys.derive_application()
        self._enter_13(FIRST_APPLICATION_EPOCH)
        self.writer.unanswered = []
        for name in (*self._authentication, "Finished"):
            self.writer.step(name)
        self.writer.epoch = FIRST_APPLICATION_EPOCH

    def _finish_12(self) -> None:
        state, authentication = self.state, self._authentication
        transported = self._encrypt_premaster() if state.key_exchange_12 == "RSA" else b""
        for name in (*authentication[:1], "ClientKeyExchange"):
            self._step_12(name)
        if sent := self.writer.built.get("ClientKeyExchange"):
            state.exchange.note_sent(sent)
            state.premaster = transported or state.exchanged_premaster
        self._enter_12(extended=self._extends_master_secret)
        for name in (*authentication[1:], "ChangeCipherSpec", "Finished"):
            self._step_12(name)

    def _encrypt_premaster(self) -> bytes:
        state = self.state
        premaster = DTLS_12.to_bytes(2) + state.random.randbytes(46)
        key = x509.load_der_x509_certificate(self._server_certificate).public_key()
        if isinstance(key, rsa.RSAPublicKey):
            state.encrypted_premaster = key.encrypt(premaster, padding.PKCS1v15())
        return premaster
