"""The seeded bugs. Each names a test that must catch it, and what its failure must say."""

from typing import NamedTuple


class Bug(NamedTuple):
    kind: str
    name: str
    peer: str
    side: str
    test: str
    says: str


BUGS = [
    Bug(kind, *row)
    for kind, rows in {
        "Certificates": [
            ("verification-result-unread", "mbedtls", "client", "SECU-02-VHF-1.2", ""),
            ("verification-overridden", "wolfssl", "client", "SECU-11-VHF-1.3-CLIENT", ""),
            ("no-verification", "pion", "client", "SECU-02-VHF-1.2", ""),
            ("ignores-dates", "mbedtls", "client", "SECU-04-VHF-1.2", ""),
            ("checks-only-the-leafs-dates", "mbedtls", "client", "SECU-08-VHF-1.2-CLIENT", ""),
            ("ignores-name", "mbedtls", "client", "SECU-09-VHF-1.2", ""),
            ("ignores-revocation", "mbedtls", "client", "SECU-06-VHF-1.2", ""),
            ("ignores-purpose", "gnutls", "client", "POLI-07-1.2-CLIENT", ""),
            ("leaf-as-issuer", "gnutls", "client", "POLI-10-1.2-CLIENT", ""),
            ("signature-unchecked", "mbedtls", "client", "SECU-24-VHF-1.2", ""),
        ],
        "Client authentication": [
            ("client-certificate-optional", "wolfssl", "server", "SECU-12-VHF-1.3", ""),
            ("trusts-any-authority", "mbedtls", "server", "SECU-03-VHF-1.2", ""),
            ("signature-unchecked", "mbedtls", "server", "SECU-25-VHF-1.2", ""),
        ],
        "Records and messages": [
            ("no-replay-window", "mbedtls", "server", "SECU-32-VHF-1.2-SERVER", ""),
            ("no-replay-window", "gnutls", "client", "PROT-516-1.2-CLIENT", ""),
            ("plaintext-data", "mbedtls", "client", "PROT-502-1.2-CLIENT", ""),
            ("finished-unchecked", "mbedtls", "server", "PROT-401-1.2-SERVER", ""),
            ("fragment-overflow", "mbedtls", "server", "PROT-614-1.2-SERVER", ""),
        ],
        "Cookies": [
            ("no-cookie", "mbedtls", "server", "POLI-11-1.2-SERVER", ""),
            ("any-cookie", "mbedtls", "server", "POLI-12-1.2-SERVER", ""),
            ("cookie-ignores-address", "mbedtls", "server", "POLI-13-1.2-SERVER", ""),
        ],
        "Randomness": [
            ("unseeded-generator", "mbedtls", "client", "POLI-15-1.2-CLIENT", ""),
            ("fixed-key-share", "mbedtls", "server", "POLI-16-1.2-SERVER", ""),
        ],
        "Weak versions and suites": [
            ("dtls-1.0", "gnutls", "server", "POLI-01-1.2-SERVER", ""),
            ("null-cipher", "gnutls", "server", "POLI-02-1.2-SERVER", ""),
            ("anonymous-suite", "gnutls", "client", "SECU-37-VHF-1.2", ""),
            ("triple-des", "gnutls", "client", "POLI-02-1.2-CLIENT", ""),
            ("weak-curve", "mbedtls", "client", "POLI-03-1.2-CLIENT", ""),
            ("sha1-signatures", "mbedtls", "client", "POLI-04-1.2-CLIENT", ""),
            ("prefers-classical", "wolfssl", "server", "POLI-17-1.3-SERVER", ""),
        ],
    }.items()
    for row in rows
]
