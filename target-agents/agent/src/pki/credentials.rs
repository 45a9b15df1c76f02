//! Reads the certificates and private keys that a request gives as PEM text.

use openssl::pkey::{PKey, Private};
use openssl::x509::X509;

use super::files;
use crate::error::{Error, Result, require};

/// A certificate with its private key, and the certificates that are sent after it.
pub struct Credentials {
    pub leaf: X509,
    pub issuers: Vec<X509>,
    pub key: PKey<Private>,
}

impl Credentials {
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
