//! Revocation lists: those that the agent issues for tests, and those that users bring.

use openssl::asn1::Asn1Time;
use openssl::bn::BigNum;
use openssl::error::ErrorStack;
use openssl::x509::extension::{AuthorityKeyIdentifier, CrlNumber};
use openssl::x509::{X509, X509Crl, X509CrlBuilder, X509RevokedBuilder};
use serde::Deserialize;

use super::credentials::{Credentials, certificates_from_pem};
use super::files::{pem_blocks, pem_text};
use super::issue::{Issuer, digest_for};
use crate::clock::LAST_UNIX_TIME;
use crate::error::{Error, Result, require};

/// The fields of the `revoke` command.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Revocation {
    issuer: Issuer,
    certificates: Vec<String>,
    this_update: u64,
    next_update: u64,
}

/// Gives the issuer's list in PEM.
pub fn revoke(order: &Revocation) -> Result<String> {
    require!(
        order.this_update <= order.next_update && order.next_update <= LAST_UNIX_TIME,
        "next_update must be from this_update to {LAST_UNIX_TIME}"
    );
    let issuer = order.issuer.credentials()?;
    let revoked = certificates_from_pem("certificates", &order.certificates)?;
    let issuer_key = issuer.leaf.public_key()?;
    require!(
        (revoked.iter()).all(|each| each.verify(&issuer_key).unwrap_or(false)),
        "an authority can revoke only the certificates that it signed"
    );
    let list = build(order, &issuer, &revoked)?;
    Ok(String::from_utf8_lossy(&list.to_pem()?).into())
}

fn build(
    order: &Revocation,
    issuer: &Credentials,
    revoked: &[X509],
) -> Result<X509Crl, ErrorStack> {
    let issued = Asn1Time::from_unix(order.this_update as _)?;
    let mut list = X509CrlBuilder::new()?;
    list.set_issuer_name(issuer.leaf.subject_name())?;
    list.set_last_update(&issued)?;
    list.set_next_update(&*Asn1Time::from_unix(order.next_update as _)?)?;
    for certificate in revoked {
        let mut entry = X509RevokedBuilder::new()?;
        entry.set_serial_number(certificate.serial_number())?;
        entry.set_revocation_date(&issued)?;
        list.add_revoked(entry.build())?;
    }
    list.sort()?;
    // The bindings give the context of an extension only through a certificate's builder.
    let blank = X509::builder()?;
    let context = blank.x509v3_context(Some(&issuer.leaf), None);
    list.append_extension(AuthorityKeyIdentifier::new().keyid(true).build(&context)?)?;
    list.append_extension(CrlNumber::new(BigNum::from_u32(1)?)?.build()?)?;
    list.sign(&issuer.key, digest_for(&issuer.key))?;
    list.build()
}

/// Reads a file of one list in DER, or of any number in PEM.
pub fn revocation_lists(file: &[u8]) -> Result<Vec<X509Crl>> {
    let lists = match pem_text("revocation list", file)? {
        None => X509Crl::from_der(file).map(|list| vec![list]),
        Some(text) => pem_blocks(&text)
            .filter(|(label, _)| *label == "X509 CRL")
            .map(|(_, block)| X509Crl::from_pem(block.as_bytes()))
            .collect(),
    };
    let complain = || Error::bad_request("a revocation list is neither a PEM nor a DER CRL");
    lists
        .ok()
        .filter(|all| !all.is_empty())
        .ok_or_else(complain)
}
