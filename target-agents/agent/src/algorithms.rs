//! Looks things up in the provider's table of algorithms.

use aerorig_provider::algorithms;
pub use aerorig_provider::algorithms::{Algorithm, Kind};
use openssl::pkey::{HasPublic, PKey, PKeyRef};

use crate::dtls_version::{Protocol, Version};
use crate::error::{Error, Result, require};
use crate::key_type::{group_name, has_type, type_name};

/// The algorithms of this kind that this build can run.
pub fn of_kind(kind: Kind) -> impl Iterator<Item = &'static Algorithm> {
    let rows = algorithms::all().iter();
    rows.filter(move |row| row.kind == kind && row.unavailable.is_none())
}

pub fn find(name: &str, kind: Kind) -> Result<&'static Algorithm> {
    let algorithm = algorithms::available(name)?;
    let wanted = match kind {
        Kind::Kex => "key exchange",
        Kind::Signature => "signature",
    };
    require!(algorithm.kind == kind, "{name} is not a {wanted}");
    Ok(algorithm)
}

/// Like `find`, and refuses what this version can't carry.
pub fn carried(
    name: &str,
    kind: Kind,
    protocol: Protocol,
    dtls: Version,
) -> Result<&'static Algorithm> {
    let algorithm = find(name, kind)?;
    if runs_in(algorithm, dtls) {
        return Ok(algorithm);
    }
    let limit = algorithm.dtls_limit.as_deref().unwrap_or_default();
    let message = format!(
        "{} {} can't carry {name}: {limit}",
        protocol.name(),
        dtls.name()
    );
    Err(Error::Unsupported(message))
}

pub fn runs_in(algorithm: &Algorithm, dtls: Version) -> bool {
    algorithm.dtls.contains(&dtls.into())
}

pub fn is_finite_field(kex: &Algorithm) -> bool {
    kex.key_type().name == c"DH"
}

/// The curve of an ECDSA signature. A hybrid signature gives None: DTLS never negotiates its curve.
pub fn ecdsa_curve(signature: &Algorithm) -> Option<&str> {
    signature.key_type().group?.to_str().ok()
}

/// The algorithm of this kind that a key belongs to, if the table has it.
pub fn of_key<T: HasPublic>(key: &PKeyRef<T>, kind: Kind) -> Option<&'static Algorithm> {
    let group = group_name(key);
    of_kind(kind).find(|row| {
        let key_type = row.key_type();
        has_type(key, key_type.name)
            && key_type
                .group
                .is_none_or(|name| Some(name) == group.as_deref())
            && key_type.bits.is_none_or(|bits| bits == key.bits())
    })
}

/// The algorithm of a SubjectPublicKeyInfo in DER, if it is one of the table's signatures.
pub fn identify(public_key: &[u8]) -> Option<&'static str> {
    let key = PKey::public_key_from_der(public_key).ok()?;
    of_key(&key, Kind::Signature).map(|algorithm| &algorithm.name[..])
}

/// The key's algorithm by its canonical name, or else by OpenSSL's name and its curve or size.
pub fn describe_key<T: HasPublic>(key: &PKeyRef<T>) -> String {
    match of_key(key, Kind::Signature) {
        Some(algorithm) => algorithm.name.clone(),
        None => match group_name(key) {
            Some(group) => format!("{} ({})", type_name(key), group.to_string_lossy()),
            None => format!("{} ({} bits)", type_name(key), key.bits()),
        },
    }
}
