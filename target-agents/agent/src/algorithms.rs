//! The algorithms that handshakes and certificates can use, and OpenSSL's names for them.

use openssl::pkey::{HasPublic, PKey, PKeyRef, Private};
use serde_json::{Value, json};

use crate::endpoint::Version;
use crate::error::{Error, Result};
use crate::pki;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Kex,
    Signature,
}

pub struct Algorithm {
    pub name: &'static str,
    kind: Kind,
    /// The group, or the signature scheme.
    openssl: &'static str,
    pub code_point: Option<u16>,
    level: u8,
    pub public_key_bytes: usize,
    output_bytes: usize,
}

const fn row(
    name: &'static str,
    kind: Kind,
    openssl: &'static str,
    numbers: [usize; 4],
) -> Algorithm {
    let [code_point, level, public_key_bytes, output_bytes] = numbers;
    Algorithm {
        name,
        kind,
        openssl,
        code_point: Some(code_point as u16),
        level: level as u8,
        public_key_bytes,
        output_bytes,
    }
}

#[rustfmt::skip]
static TABLE: [Algorithm; 19] = [
    row("X25519", Kind::Kex, "x25519", [29, 1, 32, 32]),
    row("P-256", Kind::Kex, "secp256r1", [23, 1, 65, 65]),
    row("P-384", Kind::Kex, "secp384r1", [24, 3, 97, 97]),
    row("P-521", Kind::Kex, "secp521r1", [25, 5, 133, 133]),
    row("secp256k1", Kind::Kex, "secp256k1", [22, 1, 65, 65]),
    row("ffdhe2048", Kind::Kex, "ffdhe2048", [256, 0, 256, 256]),
    row("ML-KEM-512", Kind::Kex, "MLKEM512", [0x200, 1, 800, 768]),
    row("ML-KEM-768", Kind::Kex, "MLKEM768", [0x201, 3, 1184, 1088]),
    row("ML-KEM-1024", Kind::Kex, "MLKEM1024", [0x202, 5, 1568, 1568]),
    row("X25519MLKEM768", Kind::Kex, "X25519MLKEM768", [0x11EC, 3, 1216, 1120]),
    row("SecP256r1MLKEM768", Kind::Kex, "SecP256r1MLKEM768", [0x11EB, 3, 1249, 1153]),
    row("SecP384r1MLKEM1024", Kind::Kex, "SecP384r1MLKEM1024", [0x11ED, 5, 1665, 1665]),
    row("ECDSA-P256", Kind::Signature, "ecdsa_secp256r1_sha256", [0x403, 1, 65, 72]),
    row("ECDSA-P384", Kind::Signature, "ecdsa_secp384r1_sha384", [0x503, 3, 97, 104]),
    row("ECDSA-P521", Kind::Signature, "ecdsa_secp521r1_sha512", [0x603, 5, 133, 139]),
    row("RSA-2048", Kind::Signature, "rsa_pss_rsae_sha256", [0x804, 0, 270, 256]),
    row("ML-DSA-44", Kind::Signature, "mldsa44", [0x904, 2, 1312, 2420]),
    row("ML-DSA-65", Kind::Signature, "mldsa65", [0x905, 3, 1952, 3309]),
    row("ML-DSA-87", Kind::Signature, "mldsa87", [0x906, 5, 2592, 4627]),
];

fn dtls_limit(algorithm: &Algorithm) -> Option<&'static str> {
    (algorithm.name == "secp256k1").then_some("DTLS 1.3 has no secp256k1 group")
}

pub fn listing() -> Value {
    let describe = |row: &Algorithm| {
        let post_quantum = row.name.contains("ML");
        json!({
            "name": row.name, "aliases": [], "substitute_aliases": {},
            "kind": if row.kind == Kind::Kex { "kex" } else { "signature" },
            "family": row.name, "level": row.level, "standing": "standard", "note": null,
            "post_quantum": post_quantum, "hybrid": row.name.contains("MLKEM"),
            "library": "OpenSSL 4.1.0", "code_point": row.code_point, "oid": null,
            "public_key_bytes": row.public_key_bytes, "output_bytes": row.output_bytes,
            "dtls": &["1.2", "1.3"][..if dtls_limit(row).is_some() { 1 } else { 2 }],
            "dtls_limit": dtls_limit(row), "unavailable": null,
        })
    };
    json!({"algorithms": TABLE.iter().map(describe).collect::<Vec<_>>(), "absent": []})
}

pub fn of_kind(kind: Kind) -> impl Iterator<Item = &'static Algorithm> {
    TABLE.iter().filter(move |row| row.kind == kind)
}

fn find(name: &str, kind: Kind) -> Result<&'static Algorithm> {
    let unknown = || Error::bad_request(format!("{name:?} is not an algorithm of this kind"));
    of_kind(kind)
        .find(|row| row.name == name)
        .ok_or_else(unknown)
}

pub fn for_dtls(name: &str, kind: Kind, dtls: Version) -> Result<&'static Algorithm> {
    let algorithm = find(name, kind)?;
    match dtls_limit(algorithm) {
        Some(limit) if dtls == Version::Dtls13 => Err(Error::Unsupported(limit.into())),
        _ => Ok(algorithm),
    }
}

pub fn all_for_dtls(kind: Kind, dtls: Version) -> Vec<&'static Algorithm> {
    of_kind(kind)
        .filter(|row| for_dtls(row.name, kind, dtls).is_ok())
        .collect()
}

pub fn group(kex: &Algorithm) -> &'static str {
    kex.openssl
}

pub fn scheme(signature: &Algorithm) -> &'static str {
    signature.openssl
}

pub fn is_finite_field(kex: &Algorithm) -> bool {
    kex.name.starts_with("ffdhe")
}

pub fn ecdsa_curve(signature: &Algorithm) -> Option<&'static str> {
    match signature.name {
        "ECDSA-P256" => Some("prime256v1"),
        "ECDSA-P384" => Some("secp384r1"),
        "ECDSA-P521" => Some("secp521r1"),
        _ => None,
    }
}

pub fn of_field<T>(key: &PKeyRef<T>) -> Option<&'static Algorithm> {
    let name = pki::group_name(key)?;
    of_kind(Kind::Kex).find(|row| is_finite_field(row) && row.name == name)
}

pub fn of_key<T: HasPublic>(key: &PKeyRef<T>) -> Option<&'static Algorithm> {
    let (key_type, curve) = (pki::type_name(key), pki::group_name(key));
    of_kind(Kind::Signature).find(|row| match &key_type[..] {
        "EC" => curve.is_some() && ecdsa_curve(row) == curve.as_deref(),
        "RSA" => row.name == format!("RSA-{}", key.bits()),
        other => row.name == other,
    })
}

pub fn generate_key(name: &str) -> Result<PKey<Private>> {
    let algorithm = find(name, Kind::Signature)?;
    Ok(match ecdsa_curve(algorithm) {
        Some(curve) => pki::generate("EC", Some(curve), None),
        None if name == "RSA-2048" => pki::generate("RSA", None, Some(2048)),
        None => pki::generate(name, None, None),
    }?)
}
