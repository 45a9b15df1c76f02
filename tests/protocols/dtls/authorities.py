"""Chains of mixed algorithms, which the `cryptography` package issues and not the agent."""

import itertools
from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, mldsa

_KEYS = {
    "ECDSA": lambda: ec.generate_private_key(ec.SECP256R1()),
    "ML-DSA-44": mldsa.MLDSA44PrivateKey.generate,
    "ML-DSA-65": mldsa.MLDSA65PrivateKey.generate,
}
_PEM = serialization.Encoding.PEM


def _name(text):
    return x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, text)])


def _issue(name, key, issuer_name, issuer_key, *, ca):
    now = datetime.now(UTC)
    issuer_id = x509.AuthorityKeyIdentifier.from_issuer_public_key(issuer_key.public_key())
    builder = (
        x509.CertificateBuilder(_name(issuer_name), _name(name), key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - timedelta(days=1))
        .not_valid_after(now + timedelta(days=1))
        .add_extension(x509.BasicConstraints(ca, None), True)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), False)
        .add_extension(issuer_id, False)
    )
    if not ca:
        builder = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName(name)]), False)
    digest = hashes.SHA256() if isinstance(issuer_key, ec.EllipticCurvePrivateKey) else None
    return builder.sign(issuer_key, digest).public_bytes(_PEM)


class Authorities:
    def __init__(self, folder):
        self.folder = folder

    def profile(self, *algorithms, name="ground.test", sent=1, also_trusted=(), side="server"):
        """`algorithms` run from the leaf to the root. Other trusted roots have the root's name."""
        names = [name, *(f"Authority {depth}" for depth in range(1, len(algorithms)))]
        holders = [(each, _KEYS[kind]()) for each, kind in zip(names, algorithms, strict=True)]
        links = itertools.pairwise([*holders, holders[-1]])
        chain = [_issue(*own, *issuer, ca=own is not holders[0]) for own, issuer in links]
        strangers = [(names[-1], _KEYS[kind]()) for kind in also_trusted]
        trusted = [*(_issue(*each, *each, ca=True) for each in strangers), *chain[sent:]]
        pkcs8 = (_PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        (self.folder / "own.pem").write_bytes(b"".join(chain[:sent]))
        (self.folder / "own.key").write_bytes(holders[0][1].private_bytes(*pkcs8))
        (self.folder / "trust.pem").write_bytes(b"".join(trusted))
        (self.folder / "lab.toml").write_text(
            f'{side}_certificate = "own.pem"\n{side}_key = "own.key"\ntrust = "trust.pem"\n'
            + ('mutual = true\ncert = "ML-DSA-65"' if side == "client" else "")
        )
        return str(self.folder / "lab.toml")
