"""A session's secrets from an NSS key log, and the functions that derive keys from them."""

import hmac
import re
from collections.abc import Iterable
from dataclasses import dataclass

from cryptography.hazmat.primitives.kdf.hkdf import HKDFExpand

from aerorig.wire.names import Sender
from aerorig.wire.suites import CipherSuite

EARLY_EPOCH, HANDSHAKE_EPOCH, FIRST_APPLICATION_EPOCH = 1, 2, 3

_LINE = re.compile(r"([A-Z0-9_]+)\s+([0-9a-fA-F]{64})\s+((?:[0-9a-fA-F]{2})+)\s*$")
_TRAFFIC_LABELS = {
    EARLY_EPOCH: "EARLY_TRAFFIC_SECRET",
    HANDSHAKE_EPOCH: "HANDSHAKE_TRAFFIC_SECRET",
    FIRST_APPLICATION_EPOCH: "TRAFFIC_SECRET_0",
}
_WOLFSSL_LABELS = {
    f"{side}_TRAFFIC_SECRET": f"{side}_TRAFFIC_SECRET_0" for side in ("CLIENT", "SERVER")
}


@dataclass(frozen=True)
class Secrets:
    suite: CipherSuite
    logged: dict[str, bytes]

    @property
    def master(self) -> bytes | None:
        """The master secret of DTLS 1.2."""
        return self.logged.get("CLIENT_RANDOM")

    def traffic(self, sender: Sender) -> dict[int, bytes]:
        """Give the logged traffic secrets of DTLS 1.3, by epoch."""
        labels = {epoch: f"{sender.upper()}_{label}" for epoch, label in _TRAFFIC_LABELS.items()}
        return {epoch: self.logged[name] for epoch, name in labels.items() if name in self.logged}


def read_key_log(lines: Iterable[str], client_random: bytes) -> dict[str, bytes]:
    """Give one session's secrets by label. Other sessions' lines, and comments, are skipped."""
    matches = filter(None, map(_LINE.search, lines))
    own = (m for m in matches if bytes.fromhex(m[2]) == client_random)
    return {_WOLFSSL_LABELS.get(m[1], m[1]): bytes.fromhex(m[3]) for m in own}


def expand_label(suite: CipherSuite, secret: bytes, label: bytes, size: int) -> bytes:
    """HKDF-Expand-Label with an empty context, and the prefix of RFC 9147, section 5.9."""
    label = b"dtls13" + label
    info = size.to_bytes(2, "big") + bytes([len(label)]) + label + b"\0"
    return HKDFExpand(suite.hash, size, info).derive(secret)


def prf(suite: CipherSuite, secret: bytes, seed: bytes, size: int) -> bytes:
    """The pseudorandom function of RFC 5246, section 5. The label leads the `seed`."""
    output, chained = b"", seed
    while len(output) < size:
        chained = hmac.digest(secret, chained, suite.hash.name)
        output += hmac.digest(secret, chained + seed, suite.hash.name)
    return output[:size]
