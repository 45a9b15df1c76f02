"""Names the algorithm of each key that could vouch for a side, in its chain or another root."""

import ssl
from collections.abc import Sequence

from cryptography import x509

from aerorig.targets.agent import Agent
from aerorig.targets.caller import RefusedError


def chain_keys(
    certificate_agent: Agent, sent: Sequence[bytes], held: Sequence[str]
) -> list[str | None]:
    """`sent` is a side's Certificate message in DER, and `held` is what its peer trusts, in PEM.

    The side's own key comes first, then those on the way to its root. Where several certificates
    could have issued one, all count. So does all else that is held, since the peer would as well
    accept a chain from there. None stands for a key of an unknown kind, and for an issuer that is
    not among them.
    """
    if not sent:
        return [None]
    try:
        trusted = [*map(ssl.PEM_cert_to_DER_cert, held)]
        known = {x509.load_der_x509_certificate(der): der for der in (*sent, *trusted)}
        chain = [next(iter(known))]
        rooted = True
        for certificate in chain:  # It grows on the way.
            issuers = [each for each in known if _may_have_issued(each, certificate)]
            rooted &= bool(issuers)
            chain += (each for each in issuers if each not in chain)
        chain += (each for each, der in known.items() if der in trusted and each not in chain)
        pem = "".join(ssl.DER_cert_to_PEM_cert(known[each]) for each in chain)
        read = certificate_agent.read_credentials(pem.encode()).certificates
        if len(read) != len(chain):
            return [None]
        return [each.algorithm for each in read] + ([] if rooted else [None])
    except (ValueError, x509.InvalidVersion, x509.DuplicateExtension, RefusedError):
        return [None]


def _may_have_issued(issuer: x509.Certificate, certificate: x509.Certificate) -> bool:
    if _folded(issuer.subject) != _folded(certificate.issuer):
        return False
    try:
        has = issuer.extensions.get_extension_for_class(x509.SubjectKeyIdentifier)
        wanted = certificate.extensions.get_extension_for_class(x509.AuthorityKeyIdentifier)
    except x509.ExtensionNotFound:
        return True
    return wanted.value.key_identifier in (None, has.value.key_identifier)


def _folded(name: x509.Name) -> list[tuple[x509.ObjectIdentifier, list[str]]]:
    """OpenSSL matches names without regard to letter case or spacing."""
    return [(part.oid, str(part.value).lower().split()) for part in name]
