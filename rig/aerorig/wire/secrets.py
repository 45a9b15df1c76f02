"""A session's secrets from an NSS key log, and the functions that derive keys from them."""

import hmac
import re
from collections import defaultdict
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
    of_tls: bool = False

    def expand(self, secret: bytes, label: bytes, size: int) -> bytes:
        return expand_label(self.suite, secret, label, size, of_tls=self.of_tls)

    @property
    def master(self) -> bytes | None:
        """The master secret of DTLS 1.2."""
        return self.logged.get("CLIENT_RANDOM")

    def traffic(self, sender: Sender) -> dict[int, bytes]:
        """Give the logged traffic secrets of DTLS 1.3, by epoch."""
        labels = {epoch: f"{sender.upper()}_{label}" for epoch, label in _TRAFFIC_LABELS.items()}
        return {epoch: self.logged[name] for epoch, name in labels.items() if name in self.logged}


class KeyLog:
    """The secrets of any number of sessions. Lines that hold none are skipped."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._secrets: defaultdict[bytes, dict[str, bytes]] = defaultdict(dict)
        for label, random, secret in (m.groups() for m in filter(None, map(_LINE.search, lines))):
            label = _WOLFSSL_LABELS.get(label, label)
            self._secrets[bytes.fromhex(random)][label] = bytes.fromhex(secret)

    def __bool__(self) -> bool:
        return bool(self._secrets)

    def of(self, client_random: bytes) -> dict[str, bytes]:
        """Give one session's secrets by label."""
        return self._secrets.get(client_random, {})


def expand_label(
    suite: CipherSuite, secret: bytes, label: bytes, size: int, *, of_tls: bool = False
) -> bytes:
    """HKDF-Expand-Label with an empty context: RFC 8446, section 7.1, or RFC 9147, section 5.9."""
    label = (b"tls13 " if of_tls else b"dtls13") + label
    info = size.to_bytes(2, "big") + bytes([len(label)]) + label + b"\0"
    return HKDFExpand(suite.hash, size, info).derive(secret)


def prf(suite: CipherSuite, secret: bytes, seed: bytes, size: int) -> bytes:
    """The pseudorandom function of RFC 5246, section 5. The label leads the `seed`."""
    output, chained = b"", seed
    while len(output) < size:
        chained = hmac.digest(secret, chained, suite.hash.name)
        output += hmac.digest(secret, chained + seed, suite.hash.name)
    return output[:size]
