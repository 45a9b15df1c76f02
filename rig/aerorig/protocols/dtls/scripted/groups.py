"""Key exchanges. Each is one or two halves, and one side opens it while the other answers.

The keys come from a seed and protect nothing, so ML-KEM is kyber-py's, which takes a seed.
"""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from random import Random

from cryptography.hazmat.primitives.asymmetric import ec, x448, x25519
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from kyber_py.ml_kem import ML_KEM_512, ML_KEM_768, ML_KEM_1024

from aerorig.protocols.dtls.scripted.fields import Field
from aerorig.wire.ffdhe import ffdhe_prime

P256, P384, P521, X25519, FFDHE2048 = 23, 24, 25, 29, 256
LAST_CURVE = 0xFF
CURVES: dict[int, ec.EllipticCurve] = {
    19: ec.SECP192R1(),
    21: ec.SECP224R1(),
    22: ec.SECP256K1(),
    P256: ec.SECP256R1(),
    P384: ec.SECP384R1(),
    P521: ec.SECP521R1(),
    26: ec.BrainpoolP256R1(),
    27: ec.BrainpoolP384R1(),
    28: ec.BrainpoolP512R1(),
}
_RHO_BYTES = 32


class _Half(ABC):
    name: str

    @abstractmethod
    def opening(self) -> Field: ...

    @abstractmethod
    def secret(self, answer: bytes) -> bytes:
        """Raises ValueError for a share that is no key."""

    def answer(self, opening: bytes) -> tuple[Field, bytes]:
        return self.opening(), self.secret(opening)

    def size(self, *, of_answer: bool) -> int:
        return len(self.opening().content)

    def forced_secret(self, sent: bytes) -> bytes | None:
        """Give the secret that a receiver without checks gets from a share that was changed."""
        return None


class _Curve(_Half):
    name = "point"

    def __init__(self, code: int, random: Random) -> None:
        self._curve = CURVES[code]
        scalar = random.getrandbits(self._curve.key_size - 2) + 1
        self._key = ec.derive_private_key(scalar, self._curve)

    def opening(self) -> Field:
        public = self._key.public_key()
        return Field(self.name, public.public_bytes(Encoding.X962, PublicFormat.UncompressedPoint))

    def secret(self, answer: bytes) -> bytes:
        theirs = ec.EllipticCurvePublicKey.from_encoded_point(self._curve, answer)
        return self._key.exchange(ec.ECDH(), theirs)


class _X25519(_Half):
    name = "x25519"

    def __init__(self, random: Random) -> None:
        self._key = x25519.X25519PrivateKey.from_private_bytes(random.randbytes(32))

    def opening(self) -> Field:
        return Field(self.name, self._key.public_key().public_bytes_raw())

    def secret(self, answer: bytes) -> bytes:
        return self._key.exchange(x25519.X25519PublicKey.from_public_bytes(answer))

    def forced_secret(self, sent: bytes) -> bytes | None:
        try:
            self.secret(sent)
        except ValueError:  # A point of small order.
            return bytes(32) if len(sent) == 32 else None
        return None


class _X448(_Half):
    name = "x448"

    def __init__(self, random: Random) -> None:
        self._key = x448.X448PrivateKey.from_private_bytes(random.randbytes(56))

    def opening(self) -> Field:
        return Field(self.name, self._key.public_key().public_bytes_raw())

    def secret(self, answer: bytes) -> bytes:
        return self._key.exchange(x448.X448PublicKey.from_public_bytes(answer))


class FiniteField(_Half):
    name = "dh_y"

    def __init__(self, prime: int, generator: int, random: Random) -> None:
        self.prime, self.generator, self._exponent = prime, generator, random.getrandbits(400)

    def opening(self) -> Field:
        return Field(self.name, self._power(self.generator))

    def secret(self, answer: bytes) -> bytes:
        return self._power(int.from_bytes(answer))

    def _power(self, base: int) -> bytes:
        return pow(base, self._exponent, self.prime).to_bytes((self.prime.bit_length() + 7) // 8)


class _MlKem(_Half):
    name = "ml_kem"

    def __init__(self, strength: int, random: Random) -> None:
        self._kem = copy.copy({512: ML_KEM_512, 768: ML_KEM_768, 1024: ML_KEM_1024}[strength])
        self._kem.random_bytes = random.randbytes
        self._sizes = {512: (800, 768), 768: (1184, 1088), 1024: (1568, 1568)}[strength]
        self._keys: tuple[bytes, bytes] | None = None

    def opening(self) -> Field:
        self._keys = self._keys or self._kem.keygen()
        key = self._keys[0]
        parts = [Field("coefficients", key[:-_RHO_BYTES]), Field("rho", key[-_RHO_BYTES:])]
        return Field(self.name, parts)

    def secret(self, answer: bytes) -> bytes:
        self._keys = self._keys or self._kem.keygen()
        return bytes(self._kem.decaps(self._keys[1], answer))

    def answer(self, opening: bytes) -> tuple[Field, bytes]:
        secret, ciphertext = self._kem.encaps(opening)
        return Field(self.name, ciphertext), secret

    def size(self, *, of_answer: bool) -> int:
        return self._sizes[of_answer]


def _named_field(bits: int, random: Random) -> FiniteField:
    return FiniteField(ffdhe_prime(bits), 2, random)


Maker = Callable[[Random], _Half]
_KEM_512, _KEM_768, _KEM_1024 = (partial(_MlKem, each) for each in (512, 768, 1024))
GROUPS: dict[int, tuple[Maker, ...]] = {
    **{code: (partial(_Curve, code),) for code in CURVES},
    X25519: (_X25519,),
    30: (_X448,),
    FFDHE2048: (partial(_named_field, 2048),),
    257: (partial(_named_field, 3072),),
    258: (partial(_named_field, 4096),),
    # draft-ietf-tls-mlkem and draft-ietf-tls-ecdhe-mlkem.
    0x0200: (_KEM_512,),
    0x0201: (_KEM_768,),
    0x0202: (_KEM_1024,),
    0x11EB: (partial(_Curve, P256), _KEM_768),
    0x11EC: (_KEM_768, _X25519),
    0x11ED: (partial(_Curve, P384), _KEM_1024),
    # oqs-provider's.
    0x2F4B: (partial(_Curve, P256), _KEM_512),
    0x2F4C: (partial(_Curve, P384), _KEM_768),
    0x2F4D: (partial(_Curve, P521), _KEM_1024),
    0x2FB6: (_KEM_512, _X25519),
}


class Exchange:
    """One side's part in a key exchange. For a group that it lacks, it has only random bytes."""

    def __init__(self, group: int, random: Random, only_half: _Half | None = None) -> None:
        self.group = group
        self.halves = [only_half] if only_half else [make(random) for make in GROUPS.get(group, ())]
        self._stand_in = [] if self.halves else [Field("unknown", random.randbytes(32))]
        self._secrets: list[bytes] = []
        self._answer: list[Field] | None = None
        self._forced: dict[str, bytes] = {}

    def share(self) -> list[Field]:
        """Give its answer if it has been given the other side's opening, or else its own."""
        if self._answer is not None:
            return copy.deepcopy(self._answer)
        return [each.opening() for each in self.halves] or copy.deepcopy(self._stand_in)

    def take_opening(self, share: bytes) -> None:
        answers = [half.answer(part) for half, part in self._split(share, is_answer=False)]
        self._answer = [field for field, _ in answers] or None
        self._secrets = [secret for _, secret in answers]

    def take_answer(self, share: bytes) -> None:
        self._secrets = [half.secret(part) for half, part in self._split(share, is_answer=True)]

    def note_sent(self, message: Field) -> None:
        """Follow a receiver that checks nothing, so that its handshake would complete."""
        for half in self.halves:
            if forced := half.forced_secret(message.read(half.name) or b""):
                self._forced[half.name] = forced

    @property
    def secret(self) -> bytes:
        pairs = zip(self.halves, self._secrets, strict=False)
        return b"".join(self._forced.get(half.name, secret) for half, secret in pairs)

    def _split(self, share: bytes, *, is_answer: bool) -> list[tuple[_Half, bytes]]:
        if len(self.halves) < 2:
            return [(half, share) for half in self.halves]
        first, second = self.halves
        cut = first.size(of_answer=is_answer)
        return [(first, share[:cut]), (second, share[cut:])]


def halves_of(group: int) -> set[str]:
    """Name the fields of a group's shares."""
    return {half.name for half in Exchange(group, Random(0)).halves}
