//! Issues test certificates.

use aerorig_provider::evp::Key;
use openssl::asn1::{Asn1Integer, Asn1Time};
use openssl::bn::{BigNum, MsbOption};
use openssl::error::ErrorStack;
use openssl::hash::MessageDigest;
use openssl::nid::Nid;
use openssl::pkey::{Id, PKey, Private};
use openssl::x509::extension::{
    AuthorityKeyIdentifier, BasicConstraints, ExtendedKeyUsage, KeyUsage, SubjectAlternativeName,
    SubjectKeyIdentifier,
};
use openssl::x509::{X509, X509Builder, X509Name, X509Ref};
use serde::{Deserialize, Serialize};

use super::credentials::Credentials;
use crate::algorithms::{self, Kind};
use crate::clock::LAST_UNIX_TIME;
use crate::error::{Result, require};

/// X.509 counts its versions from 0.
const VERSION_3: i32 = 2;
/// Always 16 octets in DER.
const SERIAL_BITS: i32 = 127;
/// `ub-common-name` of RFC 5280.
const LONGEST_SUBJECT: usize = 64;

/// The fields of the `issue` command.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Order {
    pub algorithm: String,
    pub subject: String,
    pub issuer: Option<Issuer>,
    #[serde(default)]
    pub ca: bool,
    pub not_before: u64,
    pub not_after: u64,
    #[serde(default)]
    pub minimal: bool,
    pub usage: Option<Usage>,
}

/// A departure from the ordinary extensions, for a certificate that a peer must refuse.
#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "kebab-case")]
pub enum Usage {
    /// A leaf whose extended key usage has just one role.
    ServerOnly,
    ClientOnly,
    /// A leaf whose key usage lacks `digitalSignature`.
    NoSignatures,
    /// An authority in all but its basic constraints.
    NoAuthority,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Issuer {
    certificate: String,
    key: String,
}

impl Issuer {
    pub fn credentials(&self) -> Result<Credentials> {
        Credentials::from_pem(std::slice::from_ref(&self.certificate), &self.key)
    }
}

#[derive(Serialize)]
pub struct Issued {
    pub certificate: String,
    pub key: String,
    der_bytes: usize,
}

pub fn issue(order: &Order) -> Result<Issued> {
    check(order)?;
    let issuer = order.issuer.as_ref().map(Issuer::credentials).transpose()?;
    let algorithm = algorithms::find(&order.algorithm, Kind::Signature)?;
    let key = Key::generate(algorithm.key_type())?.pkey().clone();
    let certificate = build(order, &key, issuer.as_ref())?;
    Ok(Issued {
        certificate: String::from_utf8_lossy(&certificate.to_pem()?).into(),
        key: String::from_utf8_lossy(&key.private_key_to_pem_pkcs8()?).into(),
        der_bytes: certificate.to_der()?.len(),
    })
}

fn check(order: &Order) -> Result<()> {
    let subject = &order.subject;
    require!(
        (1..=LONGEST_SUBJECT).contains(&subject.chars().count())
            && !subject.contains(char::is_control),
        "subject must be 1 to {LONGEST_SUBJECT} printable characters"
    );
    require!(
        order.ca || order.minimal || subject.bytes().all(|byte| byte.is_ascii_graphic()),
        "a leaf's subject is also its DNS name, so it must be ASCII without spaces"
    );
    require!(
        order.not_before <= order.not_after && order.not_after <= LAST_UNIX_TIME,
        "not_after must be from not_before to {LAST_UNIX_TIME}"
    );
    Ok(())
}

fn build(
    order: &Order,
    key: &PKey<Private>,
    issuer: Option<&Credentials>,
) -> Result<X509, ErrorStack> {
    let mut name = X509Name::builder()?;
    name.append_entry_by_nid(Nid::COMMONNAME, &order.subject)?;
    let name = name.build();
    let issuer_certificate = issuer.map(|issuer| &*issuer.leaf);

    let mut builder = X509::builder()?;
    builder.set_version(VERSION_3)?;
    builder.set_serial_number(&*serial_number()?)?;
    builder.set_subject_name(&name)?;
    builder.set_issuer_name(issuer_certificate.map_or(&name, X509Ref::subject_name))?;
    builder.set_not_before(&*Asn1Time::from_unix(order.not_before as _)?)?;
    builder.set_not_after(&*Asn1Time::from_unix(order.not_after as _)?)?;
    builder.set_pubkey(key)?;
    // Even a minimal authority needs this one, or nothing that it signs would verify.
    if order.ca {
        let mut constraints = BasicConstraints::new();
        if order.usage != Some(Usage::NoAuthority) {
            constraints.ca();
        }
        builder.append_extension(constraints.critical().build()?)?;
    }
    if !order.minimal {
        add_ordinary_extensions(&mut builder, order, issuer_certificate)?;
    }
    let signer = issuer.map_or(key, |issuer| &issuer.key);
    builder.sign(signer, digest_for(signer))?;
    Ok(builder.build())
}

fn serial_number() -> Result<Asn1Integer, ErrorStack> {
    let mut number = BigNum::new()?;
    number.rand(SERIAL_BITS, MsbOption::ONE, false)?;
    number.to_asn1_integer()
}

fn add_ordinary_extensions(
    builder: &mut X509Builder,
    order: &Order,
    issuer: Option<&X509Ref>,
) -> Result<(), ErrorStack> {
    let context = builder.x509v3_context(issuer, None);
    let mut extensions = if order.ca {
        vec![
            KeyUsage::new()
                .critical()
                .key_cert_sign()
                .crl_sign()
                .build()?,
        ]
    } else {
        let (mut usage, mut purposes) = (KeyUsage::new(), ExtendedKeyUsage::new());
        match order.usage {
            Some(Usage::NoSignatures) => usage.data_encipherment(),
            _ => usage.digital_signature(),
        };
        if order.usage != Some(Usage::ClientOnly) {
            purposes.server_auth();
        }
        if order.usage != Some(Usage::ServerOnly) {
            purposes.client_auth();
        }
        vec![
            SubjectAlternativeName::new()
                .dns(&order.subject)
                .build(&context)?,
            usage.critical().build()?,
            purposes.build()?,
        ]
    };
    extensions.push(SubjectKeyIdentifier::new().build(&context)?);
    if issuer.is_some_and(|issuer| issuer.subject_key_id().is_some()) {
        extensions.push(AuthorityKeyIdentifier::new().keyid(true).build(&context)?);
    }
    let mut extensions = extensions.into_iter();
    extensions.try_for_each(|extension| builder.append_extension(extension))
}

/// The hash that matches a classical key's strength. The other schemes take the message whole.
pub fn digest_for(signer: &PKey<Private>) -> MessageDigest {
    match (signer.id(), signer.bits()) {
        (Id::RSA | Id::RSA_PSS, _) | (Id::EC, ..=256) => MessageDigest::sha256(),
        (Id::EC, ..=384) => MessageDigest::sha384(),
        (Id::EC, _) => MessageDigest::sha512(),
        _ => MessageDigest::null(),
    }
}
