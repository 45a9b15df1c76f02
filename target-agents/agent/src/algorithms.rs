//! Looks things up in the provider's table of algorithms.

use aerorig_provider::algorithms::{self, Dtls};
pub use aerorig_provider::algorithms::{Algorithm, Kind};
use openssl::pkey::{HasPublic, PKeyRef};

use crate::endpoint::Version;
use crate::error::{Error, Result, require};
use crate::pki;

/// Those of this kind that this build can run.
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
pub fn for_dtls(name: &str, kind: Kind, dtls: Version) -> Result<&'static Algorithm> {
    let algorithm = find(name, kind)?;
    if runs_in(algorithm, dtls) {
        return Ok(algorithm);
    }
    let limit = algorithm.dtls_limit.as_deref().unwrap_or_default();
    let message = format!("DTLS {} can't carry {name}: {limit}", dtls.name());
    Err(Error::Unsupported(message))
}

pub fn runs_in(algorithm: &Algorithm, dtls: Version) -> bool {
    algorithm.dtls.contains(&dtls.into())
}

impl From<Version> for Dtls {
    fn from(version: Version) -> Self {
        match version {
            Version::Dtls12 => Self::V1_2,
            Version::Dtls13 => Self::V1_3,
        }
    }
}

pub fn is_finite_field(kex: &Algorithm) -> bool {
    kex.key_type().name == c"DH"
}

/// The curve of an ECDSA signature. A hybrid's is inside its key, out of DTLS's sight.
pub fn ecdsa_curve(signature: &Algorithm) -> Option<&str> {
    signature.key_type().group?.to_str().ok()
}

/// The algorithm of this kind that a key belongs to, if the table has it.
pub fn of_key<T: HasPublic>(key: &PKeyRef<T>, kind: Kind) -> Option<&'static Algorithm> {
    let group = pki::group_name(key);
    of_kind(kind).find(|row| {
        let key_type = row.key_type();
        pki::has_type(key, key_type.name)
            && key_type
                .group
                .is_none_or(|name| Some(name) == group.as_deref())
            && key_type.bits.is_none_or(|bits| bits == key.bits())
    })
}
