"""Defects of the agent's OpenSSL that the scripted peer finds, and the finding that shows each."""

import re

from aerorig.events import KnownFailure

_DEFECTS = (
    (
        r"changes (ServerHello|EncryptedExtensions|Certificate), extensions, followed by fafa "
        r"0000, the \w+ (accepted application data|completed the handshake)",
        "OpenSSL-unsolicited-extension",
        "OpenSSL ignores an unsolicited extension whose type it doesn't know, where RFC 5246, "
        "7.4.1.4, and RFC 8446, 4.2, have it abort",
    ),
    (
        r"changes ClientHello, legacy_cookie, set to [^,]+, the server accepted application data",
        "OpenSSL-legacy-cookie",
        "OpenSSL's DTLS 1.3 server takes a hello with a legacy_cookie, where RFC 9147, 5.3, has it "
        "abort",
    ),
    (
        r"sends application data, no_length=True, the \w+ dropped 1 of 1 sound records",
        "OpenSSL-record-without-length",
        "OpenSSL drops each DTLS 1.3 record whose header has no length, which RFC 9147, 4, allows "
        "a sender; see dtls_get_more_records",
    ),
    (
        r"seals ClientHello, skip=\d+, the server numbered its HelloVerifyRequest 0, .*",
        "OpenSSL-cookie-record-number",
        "outside DTLSv1_listen, OpenSSL numbers a HelloVerifyRequest by its own count, where RFC "
        "6347, 4.2.1, has it take the ClientHello's record number",
    ),
    (
        r"changes ServerHello, ml_kem, shortened, the client sent the alert internal_error, .*",
        "OpenSSL-ciphertext-alert",
        "the agent answers an ML-KEM ciphertext of the wrong length with internal_error, where "
        "draft-ietf-tls-mlkem, 4.2, names illegal_parameter",
    ),
)


def known_defect(finding: str) -> KnownFailure | None:
    """The caller must be sure that the finding is of the agent. Another stack is never excused."""
    for pattern, reference, summary in _DEFECTS:
        if re.fullmatch(f"When the peer {pattern}", finding):
            return KnownFailure(reference=reference, summary=summary, url=None)
    return None
