"""Holds the certificates that a side presents to a policy, and to the purposes that they state.

Whether they lead to an authority is for the peer to say, which holds the trusted ones.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import TypeVar

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import load_der_public_key
from cryptography.x509.oid import ExtendedKeyUsageOID

from aerorig.analysis.policy.policy import Policy
from aerorig.core.ids import Side
from aerorig.wire.readings import Terms

Kind = TypeVar("Kind", bound=x509.ExtensionType)

_PURPOSES = {"client": ExtendedKeyUsageOID.CLIENT_AUTH, "server": ExtendedKeyUsageOID.SERVER_AUTH}
_MALFORMED = (ValueError, x509.InvalidVersion, x509.DuplicateExtension)
_CLASSICAL_SIGNATURES = ("1.2.840.113549.1.1.", "1.2.840.10045.4.", "1.3.101.", "1.2.840.10040.4.")
"""The arcs of RSA, ECDSA, EdDSA and DSA."""


def certificate_faults(policy: Policy, terms: Terms, side: Side) -> Iterator[str]:
    """Each follows the word "presented"."""
    if raw_key := terms.shortcuts.raw_keys.get(side):
        with suppress(UnsupportedAlgorithm, ValueError):
            yield from (
                f"a raw {each}" for each in _key_faults(policy, load_der_public_key(raw_key))
            )
    try:
        chain = [x509.load_der_x509_certificate(each) for each in terms.certificates[side]]
        for certificate in chain:
            name = repr(certificate.subject.rfc4514_string())
            faults = [*_strength_faults(policy, certificate, is_leaf=certificate is chain[0])]
            if certificate is chain[0]:
                faults += _leaf_faults(certificate, side, terms.signature_scheme[side] is not None)
            elif any(each.issuer == certificate.subject for each in chain if each != certificate):
                faults += _issuer_faults(certificate)
            yield from (f"a certificate, {name}, {fault}" for fault in faults)
    except _MALFORMED:
        yield "a certificate that can't be parsed"


def has_classical_link(chain: list[bytes]) -> bool:
    """Say whether an issuer's signature in it is classical."""
    with suppress(*_MALFORMED):  # `certificate_faults` names that.
        for each in map(x509.load_der_x509_certificate, chain):
            if each.signature_algorithm_oid.dotted_string.startswith(_CLASSICAL_SIGNATURES):
                return True
    return False


def _strength_faults(
    policy: Policy, certificate: x509.Certificate, *, is_leaf: bool
) -> Iterator[str]:
    with suppress(UnsupportedAlgorithm, ValueError):  # A post-quantum key has no size to judge.
        yield from (f"with a {each}" for each in _key_faults(policy, certificate.public_key()))
    if certificate.issuer == certificate.subject and not is_leaf:
        return  # Nothing rests on a root's own signature.
    with suppress(UnsupportedAlgorithm):
        digest = certificate.signature_hash_algorithm
        if digest and digest.name not in policy.file.certificates.hashes:
            yield f"that is signed with {digest.name}"


def _key_faults(policy: Policy, key: object) -> Iterator[str]:
    rules = policy.file.certificates
    if isinstance(key, ec.EllipticCurvePublicKey):
        if key.key_size < rules.least_curve_bits:
            yield f"key on the curve {key.curve.name}, of only {key.key_size} bits"
    elif (bits := getattr(key, "key_size", None)) and bits < rules.least_rsa_bits:  # RSA and DSA
        yield f"key of only {bits} bits"


def _leaf_faults(certificate: x509.Certificate, side: Side, signs: bool) -> Iterator[str]:
    """RFC 5280, sections 4.2.1.3 and 4.2.1.12."""
    fitting = {_PURPOSES[side], ExtendedKeyUsageOID.ANY_EXTENDED_KEY_USAGE}
    if (purposes := _extension(certificate, x509.ExtendedKeyUsage)) and fitting.isdisjoint(
        purposes
    ):
        yield f"whose extended key usage is not that of a {side}"
    if signs and (usage := _extension(certificate, x509.KeyUsage)) and not usage.digital_signature:
        yield "whose key usage allows no signatures"


def _issuer_faults(certificate: x509.Certificate) -> Iterator[str]:
    """RFC 5280, sections 4.2.1.3 and 4.2.1.9."""
    constraints = _extension(certificate, x509.BasicConstraints)
    usage = _extension(certificate, x509.KeyUsage)
    is_authority = constraints.ca if constraints else certificate.issuer == certificate.subject
    if not is_authority or (usage and not usage.key_cert_sign):
        yield "that has issued another but is no authority"


def _extension(certificate: x509.Certificate, kind: type[Kind]) -> Kind | None:
    try:
        return certificate.extensions.get_extension_for_class(kind).value
    except x509.ExtensionNotFound:
        return None
