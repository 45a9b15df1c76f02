//! Takes in users' own certificates and keys, and proves that they belong together.

use aerorig_provider::evp::{Key, Signing, Verifying};
use openssl::asn1::{Asn1Time, Asn1TimeRef};
use openssl::error::ErrorStack;
use openssl::nid::Nid;
use openssl::pkey::{PKey, Private, Public};
use openssl::x509::X509;
use serde::Serialize;

use super::{files, oids};
use crate::algorithms::{self, Kind};
use crate::error::{Error, Result, require};
use crate::random;

const SECONDS_A_DAY: i64 = 86_400;

#[derive(Serialize)]
pub struct Imported {
    certificates: Vec<Description>,
    key: Option<String>,
}

#[derive(Serialize)]
struct Description {
    certificate: String,
    der_bytes: usize,
    algorithm: Option<&'static str>,
    /// In words, also if the table lacks it.
    key_type: String,
    subject: String,
    not_before: i64,
    not_after: i64,
}

pub fn import(
    certificates_file: &[u8],
    key_file: Option<&[u8]>,
    password: Option<&str>,
) -> Result<Imported> {
    require!(
        !password.is_some_and(|text| text.contains('\0')),
        "a password can't hold a zero byte"
    );
    let mut certificates = files::certificates(certificates_file, password)?;
    let mut key_pem = None;
    if let Some(file) = key_file {
        let list = &mut certificates.list;
        require!(
            list.iter().any(|each| each.public_key().is_ok()),
            "the certificate's key is {}, and this build lacks that type or its layout",
            key_type(&list[0])
        );
        let key = files::private_key(file, password)?;
        let (index, key) = random::aside(|| owner(&key, list))?;
        require!(
            index == 0 || certificates.from_a_set,
            "the key belongs to certificate {} in the file; put that one first",
            index + 1
        );
        list[..=index].rotate_right(1);
        key_pem = Some(String::from_utf8_lossy(&key.private_key_to_pem_pkcs8()?).into());
    }
    let descriptions = certificates.list.iter().map(describe);
    Ok(Imported {
        certificates: descriptions.collect::<Result<_>>()?,
        key: key_pem,
    })
}

/// Finds the certificate of a key, and gives the key with its public part.
///
/// Most files only state that part, so a signature has to show that the private one goes with it.
fn owner(key: &PKey<Private>, certificates: &[X509]) -> Result<(usize, PKey<Private>)> {
    let name = algorithms::describe_key(key);
    let algorithm = algorithms::of_key(key, Kind::Signature);
    let lacks_public =
        algorithm.is_some_and(|row| row.post_quantum) && key.raw_public_key().is_err();
    for (index, certificate) in certificates.iter().enumerate() {
        let Ok(public) = certificate.public_key() else {
            continue;
        };
        if lacks_public {
            if let Some(whole) = completed(key, &public).filter(|whole| signs_for(whole, &public)) {
                return Ok((index, whole));
            }
        } else if public.public_eq(key) {
            require!(
                algorithm.is_none() || signs_for(key, &public),
                "the key is {name}, and its private and public halves don't match"
            );
            return Ok((index, key.clone()));
        }
    }
    let theirs = key_type(&certificates[0]);
    Err(Error::BadRequest(match name == theirs {
        true => format!("the key doesn't match the certificate: both are {name}, but not one pair"),
        false => format!(
            "the key doesn't match the certificate: it is {name}, and the certificate's is {theirs}"
        ),
    }))
}

fn completed(key: &PKey<Private>, public: &PKey<Public>) -> Option<PKey<Private>> {
    let whole = Key::from(key.clone()).with_public(&public.raw_public_key().ok()?);
    Some(whole.ok()?.pkey().clone())
}

fn signs_for(key: &PKey<Private>, public: &PKey<Public>) -> bool {
    const MESSAGE: &[u8] = b"Aerorig checks that this key belongs to its certificate.";
    let attempt = || -> aerorig_provider::Result<bool> {
        let signature = Signing::new(key, None)?.sign(MESSAGE)?;
        Ok(Verifying::new(public, None)?.accepts(MESSAGE, &signature))
    };
    attempt().unwrap_or(false)
}

fn key_type(certificate: &X509) -> String {
    match certificate.public_key() {
        Ok(key) => algorithms::describe_key(&key),
        Err(_) => oids::of_certificate(certificate),
    }
}

fn describe(certificate: &X509) -> Result<Description> {
    let key = certificate.public_key().ok();
    let mut common_names = certificate.subject_name().entries_by_nid(Nid::COMMONNAME);
    let subject = common_names
        .next()
        .and_then(|name| name.data().to_string().ok());
    let date =
        |time| unix_time(time).map_err(|_| Error::bad_request("a certificate's dates are damaged"));
    Ok(Description {
        certificate: String::from_utf8_lossy(&certificate.to_pem()?).into(),
        der_bytes: certificate.to_der()?.len(),
        algorithm: key
            .and_then(|key| algorithms::of_key(&key, Kind::Signature))
            .map(|found| &found.name[..]),
        key_type: key_type(certificate),
        subject: subject.unwrap_or_default(),
        not_before: date(certificate.not_before())?,
        not_after: date(certificate.not_after())?,
    })
}

fn unix_time(time: &Asn1TimeRef) -> Result<i64, ErrorStack> {
    let since_epoch = Asn1Time::from_unix(0)?.diff(time)?;
    Ok(i64::from(since_epoch.days) * SECONDS_A_DAY + i64::from(since_epoch.secs))
}
