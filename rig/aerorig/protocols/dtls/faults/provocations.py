"""Puts into words what a handshake gives a side to refuse."""

from collections.abc import Iterable

from aerorig.analysis.refusal import Provocation
from aerorig.protocols.dtls.faults.kinds import Alter, Fault
from aerorig.protocols.dtls.profile import Profile

_CERTIFICATES = {
    "untrusted": "a certificate from an unknown authority",
    "expired": "an expired certificate",
    "not-yet-valid": "a certificate that is not yet valid",
    "revoked": "a revoked certificate",
    "wrong-name": "a certificate for another name",
    "forged": "a forged certificate",
    "missing": "a client without a certificate",
    "expired-authority": "a certificate from an expired authority",
    "revoked-authority": "a certificate from a revoked authority",
    "wrong-purpose": "a certificate for the other role alone",
    "wrong-key-usage": "a certificate whose key may not sign",
    "issued-by-a-leaf": "a certificate whose issuer is no authority",
}
_ALTERED = {
    "body": "a wrong {message}",
    "certificates": "an empty list of certificates",
    "version": "a {message} with an older version",
}
_ALERTS_OF_DTLS_13 = {
    ("CertificateVerify", "signature"): ("decrypt_error", "RFC 8446, 4.4.3"),
    ("Finished", "body"): ("decrypt_error", "RFC 8446, 4.4.4"),
    ("ServerHello", "cipher suite"): ("illegal_parameter", "RFC 8446, 4.1.3"),
}
"""By RFC 8446, 6.2, a side may stay silent, but any alert must be the one that a clause names."""


def provocation(profile: Profile, faults: Iterable[Fault], dtls: str) -> Provocation | None:
    words = [_setting_in_words(*each) for each in profile.at_fault.items()]
    rules = []
    for fault in (each for each in faults if isinstance(each, Alter)):
        message = str(fault.pick.message)
        pattern = _ALTERED.get(fault.part, "a {message} with a wrong {part}")
        words.append(pattern.format(message=message, part=fault.part))
        rules.append(_ALERTS_OF_DTLS_13.get((message, fault.part)) if dtls == "1.3" else None)
    if not words:
        return None
    rule = rules[0] if rules and len(words) == 1 else None
    return Provocation(" and ".join(words), *rule or ())


def _setting_in_words(key: str, value: str | tuple[str, ...]) -> str:
    side, _, setting = key.partition("_")
    if setting == "dtls":
        return f"a {side} that speaks only DTLS {value}"
    if setting == "kex":
        return f"a {side} that offers only {', '.join(value)}"
    return _CERTIFICATES[str(value)]
