//! Certificates and keys: those that the agent issues, and those that users bring.

mod files;
mod import;
mod issue;
mod keys;
mod revoke;
mod types;

use openssl::pkey::{HasPublic, PKey, PKeyRef, Private};
use openssl::x509::X509;

pub use self::import::import;
pub use self::issue::{Order, issue};
use self::keys::type_name;
pub use self::keys::{group_name, has_type};
pub use self::revoke::{Revocation, revocation_lists, revoke};
use crate::algorithms::{self, Kind};
use crate::error::{Error, Result, require};

/// The start of the year 2500. OpenSSL's clock overflows in 2554.
pub const LAST_UNIX_TIME: u64 = 16_725_225_600;

/// A certificate with its private key, and the certificates that are sent after it.
pub struct Identity {
    pub leaf: X509,
    pub issuers: Vec<X509>,
    pub key: PKey<Private>,
}

impl Identity {
    pub fn from_pem(chain: &[String], key: &str) -> Result<Self> {
        let mut issuers = certificates_from_pem("chain", chain)?;
        require!(!issuers.is_empty(), "a key needs its certificate");
        let leaf = issuers.remove(0);
        let key = files::private_key(key.as_bytes(), None)?;
        require!(
            leaf.public_key().is_ok_and(|public| public.public_eq(&key)),
            "the key doesn't belong to the first certificate"
        );
        Ok(Self { leaf, issuers, key })
    }
}

/// Reads the PEM texts of the request's field of this name.
pub fn certificates_from_pem(field: &str, texts: &[String]) -> Result<Vec<X509>> {
    let mut certificates = Vec::new();
    for (index, text) in texts.iter().enumerate() {
        let found = X509::stack_from_pem(text.as_bytes()).ok();
        let complain = || Error::bad_request(format!("{field}[{index}] is not a PEM certificate"));
        certificates.extend(found.filter(|all| !all.is_empty()).ok_or_else(complain)?);
    }
    Ok(certificates)
}

/// The algorithm of a SubjectPublicKeyInfo in DER, if it is one of the table's signatures.
pub fn identify(public_key: &[u8]) -> Option<&'static str> {
    let key = PKey::public_key_from_der(public_key).ok()?;
    algorithms::of_key(&key, Kind::Signature).map(|algorithm| &algorithm.name[..])
}

/// The key's algorithm by its canonical name, or else by OpenSSL's name and its curve or size.
pub fn key_description<T: HasPublic>(key: &PKeyRef<T>) -> String {
    match algorithms::of_key(key, Kind::Signature) {
        Some(algorithm) => algorithm.name.clone(),
        None => match group_name(key) {
            Some(group) => format!("{} ({})", type_name(key), group.to_string_lossy()),
            None => format!("{} ({} bits)", type_name(key), key.bits()),
        },
    }
}
