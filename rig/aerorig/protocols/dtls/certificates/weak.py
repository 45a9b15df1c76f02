"""Issues a leaf again from an authority that is weak, which the agent's OpenSSL has no call for."""

import datetime
from dataclasses import replace

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding

from aerorig.protocols.dtls.certificates.credentials import Credentials

_NAME = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "Weak Test Root")])
_SHA_256 = bytes.fromhex("300a06082a8648ce3d040302")
_SHA_1 = bytes.fromhex("300906072a8648ce3d0401")
"""The AlgorithmIdentifiers of ECDSA with each: RFC 5758, section 3.2, and RFC 3279, 2.2.3."""
_SEQUENCE, _BIT_STRING = 0x30, 0x03
_HEADER_BYTES = 4
"""Of a sequence of 256 to 65,535 bytes."""
_DAY = datetime.timedelta(days=1)


def reissued(
    sound: Credentials, curve: ec.EllipticCurve, unix_time: int, seed: int, *, sha1: bool = False
) -> Credentials:
    """Keep the leaf's key, names and purposes. Its new root has a key on that curve."""
    key = ec.derive_private_key(seed + 1, curve)
    old = x509.load_pem_x509_certificate(sound.chain[0].encode())
    period = old.not_valid_before_utc, old.not_valid_after_utc
    root = x509.CertificateBuilder(_NAME, _NAME, key.public_key(), 1, *period)
    root = root.add_extension(x509.BasicConstraints(ca=True, path_length=None), critical=True)
    leaf = x509.CertificateBuilder(_NAME, old.subject, old.public_key(), 2, *period)
    for each in old.extensions:
        if not isinstance(each.value, x509.AuthorityKeyIdentifier):
            leaf = leaf.add_extension(each.value, each.critical)
    now = datetime.datetime.fromtimestamp(unix_time, datetime.UTC)
    revoked = x509.CertificateRevocationListBuilder(_NAME, now - _DAY, now + _DAY)
    signed_root, signed_leaf, signed_list = (
        each.sign(key, hashes.SHA256(), ecdsa_deterministic=True) for each in (root, leaf, revoked)
    )
    assert isinstance(signed_leaf, x509.Certificate)
    signed_leaf = _with_sha_1(signed_leaf, key) if sha1 else signed_leaf
    return replace(
        sound,
        chain=[signed_leaf.public_bytes(Encoding.PEM).decode()],
        peer_trusts=[signed_root.public_bytes(Encoding.PEM).decode()],
        revocation_lists=[signed_list.public_bytes(Encoding.PEM)] if sound.revocation_lists else [],
    )


def _with_sha_1(certificate: x509.Certificate, key: ec.EllipticCurvePrivateKey) -> x509.Certificate:
    """`cryptography` won't make such a certificate either, so one is signed again."""
    fields = certificate.tbs_certificate_bytes[_HEADER_BYTES:].replace(_SHA_256, _SHA_1, 1)
    signed = _der(_SEQUENCE, fields)
    signature = key.sign(signed, ec.ECDSA(hashes.SHA1(), deterministic_signing=True))
    whole = _der(_SEQUENCE, signed + _SHA_1 + _der(_BIT_STRING, b"\0" + signature))
    return x509.load_der_x509_certificate(whole)


def _der(tag: int, content: bytes) -> bytes:
    size = len(content).to_bytes((len(content).bit_length() + 7) // 8)
    return bytes([tag, *([0x80 | len(size)] if len(content) > 0x7F else [])]) + size + content
