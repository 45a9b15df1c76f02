"""The groups and signature schemes of IANA's TLS registries, under the names that the rig uses."""

_OLD_CURVES = (
    *("sect163k1", "sect163r1", "sect163r2", "sect193r1", "sect193r2", "sect233k1", "sect233r1"),
    *("sect239k1", "sect283k1", "sect283r1", "sect409k1", "sect409r1", "sect571k1", "sect571r1"),
    *("secp160k1", "secp160r1", "secp160r2", "secp192k1", "secp192r1", "secp224k1", "secp224r1"),
    "secp256k1",
)
_BRAINPOOL = ("brainpoolP256r1", "brainpoolP384r1", "brainpoolP512r1")
_GOST_CURVES = ("GC256A", "GC256B", "GC256C", "GC256D", "GC512A", "GC512B", "GC512C")

POST_QUANTUM_GROUPS = {
    0x0200: "ML-KEM-512",
    0x0201: "ML-KEM-768",
    0x0202: "ML-KEM-1024",
    0x11EB: "SecP256r1MLKEM768",
    0x11EC: "X25519MLKEM768",
    0x11ED: "SecP384r1MLKEM1024",
    0x11EE: "curveSM2MLKEM768",
    0x6399: "X25519Kyber768Draft00",
    0x639A: "SecP256r1Kyber768Draft00",
}
GROUP_NAMES = {
    **dict(enumerate(_OLD_CURVES, 1)),
    **dict(enumerate(("P-256", "P-384", "P-521", *_BRAINPOOL, "X25519", "X448"), 23)),
    **{code: f"{name}tls13" for code, name in enumerate(_BRAINPOOL, 31)},
    **dict(enumerate((*_GOST_CURVES, "curveSM2"), 34)),
    **{code: f"ffdhe{bits}" for code, bits in enumerate((2048, 3072, 4096, 6144, 8192), 256)},
    **POST_QUANTUM_GROUPS,
    0xFF01: "arbitrary_explicit_prime_curves",
    0xFF02: "arbitrary_explicit_char2_curves",
}

_HASHES = dict(enumerate(("md5", "sha1", "sha224", "sha256", "sha384", "sha512"), 1))
_KEYS = {1: "rsa_pkcs1", 2: "dsa", 3: "ecdsa"}
_SHA_2 = ("sha256", "sha384", "sha512")
_SLH_DSA = [
    f"slhdsa_{digest}_{bits}{speed}"
    for digest in ("sha2", "shake")
    for bits in (128, 192, 256)
    for speed in "sf"
]

POST_QUANTUM_SIGNATURES = {
    **dict(enumerate(("mldsa44", "mldsa65", "mldsa87"), 0x0904)),
    **dict(enumerate(_SLH_DSA, 0x0911)),
}
SIGNATURE_NAMES = {
    # DTLS 1.2 pairs any hash with any kind of key (RFC 5246, section 7.4.1.4.1).
    **{h << 8 | k: f"{key}_{digest}" for h, digest in _HASHES.items() for k, key in _KEYS.items()},
    0x0403: "ecdsa_secp256r1_sha256",
    0x0503: "ecdsa_secp384r1_sha384",
    0x0603: "ecdsa_secp521r1_sha512",
    0x0420: "rsa_pkcs1_sha256_legacy",
    0x0520: "rsa_pkcs1_sha384_legacy",
    0x0620: "rsa_pkcs1_sha512_legacy",
    0x0704: "eccsi_sha256",
    0x0705: "iso_ibs1",
    0x0706: "iso_ibs2",
    0x0707: "iso_chinese_ibs",
    0x0708: "sm2sig_sm3",
    **{code: f"gostr34102012_256{curve}" for code, curve in enumerate("abcd", 0x0709)},
    **{code: f"gostr34102012_512{curve}" for code, curve in enumerate("abc", 0x070D)},
    **{code: f"rsa_pss_rsae_{digest}" for code, digest in enumerate(_SHA_2, 0x0804)},
    0x0807: "ed25519",
    0x0808: "ed448",
    **{code: f"rsa_pss_pss_{digest}" for code, digest in enumerate(_SHA_2, 0x0809)},
    **{
        code: f"ecdsa_{curve}tls13_{digest}"
        for code, (curve, digest) in enumerate(zip(_BRAINPOOL, _SHA_2, strict=True), 0x081A)
    },
    0x0840: "gostr34102012_256",
    0x0841: "gostr34102012_512",
    **POST_QUANTUM_SIGNATURES,
}


def group_name(code: int) -> str:
    return GROUP_NAMES.get(code, f"0x{code:04X}")


def signature_name(code: int) -> str:
    return SIGNATURE_NAMES.get(code, f"0x{code:04X}")
