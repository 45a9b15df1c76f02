//! Reads users' own certificates and keys, from PEM or DER files.

use std::cell::Cell;

use openssl::asn1::{Asn1Time, Asn1TimeRef};
use openssl::error::ErrorStack;
use openssl::nid::Nid;
use openssl::pkey::{PKey, Private};
use openssl::x509::X509;
use serde::Serialize;

use crate::algorithms::{self, Kind};
use crate::error::{Error, Result, reasons, require};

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
    subject: String,
    not_before: i64,
    not_after: i64,
}

pub fn import(certificates_file: &[u8], key_file: Option<&[u8]>) -> Result<Imported> {
    let certificates = certificates(certificates_file)?;
    let descriptions = certificates.iter().map(describe).collect::<Result<_>>()?;
    let key = key_file.map(|file| matching_key(file, &certificates));
    Ok(Imported {
        certificates: descriptions,
        key: key.transpose()?,
    })
}

/// The file as PEM text, if it is that: with no byte-order mark, indentation or odd line ends.
pub fn pem_text(kind: &str, file: &[u8]) -> Result<Option<Vec<u8>>> {
    require!(!file.trim_ascii().is_empty(), "the {kind} file is empty");
    require!(
        !file.starts_with(b"\xFF\xFE") && !file.starts_with(b"\xFE\xFF"),
        "the {kind} file is saved as UTF-16; save it as UTF-8"
    );
    let text = String::from_utf8_lossy(file).replace('\u{FEFF}', "");
    if !text.contains("-----BEGIN ") {
        return Ok(None);
    }
    // Joining two files whose first lacks a final newline runs their markers together.
    let text = text.replace("----------", "-----\n-----");
    let text = text.replace("\r\n", "\n");
    let lines: Vec<&str> = text.split(['\r', '\n']).map(str::trim).collect();
    Ok(Some((lines.join("\n") + "\n").into_bytes()))
}

fn certificates(file: &[u8]) -> Result<Vec<X509>> {
    let Some(text) = pem_text("certificate", file)? else {
        return der_certificates(file);
    };
    let certificates = X509::stack_from_pem(&text).map_err(|stack| {
        Error::bad_request(format!("a PEM certificate is damaged: {}", reasons(&stack)))
    })?;
    require!(
        !certificates.is_empty(),
        "the certificate file is PEM, but has no BEGIN CERTIFICATE block"
    );
    Ok(certificates)
}

fn der_certificates(mut file: &[u8]) -> Result<Vec<X509>> {
    let mut certificates = Vec::new();
    while !file.trim_ascii().is_empty() {
        let certificate = X509::from_der(file).map_err(|_| {
            Error::bad_request("the certificate file is neither PEM nor whole DER certificates")
        })?;
        file = file.get(certificate.to_der()?.len()..).unwrap_or_default();
        certificates.push(certificate);
    }
    Ok(certificates)
}

/// Reads a PEM or DER key, and never prompts for a passphrase.
pub fn private_key(file: &[u8]) -> Result<PKey<Private>> {
    let encrypted = Cell::new(false);
    let no_passphrase = |_: &mut [u8]| {
        encrypted.set(true);
        Ok(0)
    };
    let key = match pem_text("key", file)? {
        Some(text) => PKey::private_key_from_pem_callback(&text, no_passphrase),
        None => PKey::private_key_from_der(file)
            .or_else(|_| PKey::private_key_from_pkcs8_callback(file, no_passphrase)),
    };
    key.map_err(|_| {
        Error::bad_request(match encrypted.get() {
            true => "the key is encrypted; decrypt it first, with `openssl pkey`",
            false => "the key is not a PEM or DER private key of a type that this build has",
        })
    })
}

fn matching_key(file: &[u8], certificates: &[X509]) -> Result<String> {
    let key = private_key(file)?;
    let owns_key = |each: &X509| each.public_key().is_ok_and(|public| public.public_eq(&key));
    match certificates.iter().position(owns_key) {
        Some(0) => Ok(String::from_utf8_lossy(&key.private_key_to_pem_pkcs8()?).into()),
        Some(index) => Err(Error::bad_request(format!(
            "the key belongs to certificate {} in the file; put that one first",
            index + 1
        ))),
        None => Err(Error::bad_request("the key doesn't match the certificate")),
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
        subject: subject.unwrap_or_default(),
        not_before: date(certificate.not_before())?,
        not_after: date(certificate.not_after())?,
    })
}

fn unix_time(time: &Asn1TimeRef) -> Result<i64, ErrorStack> {
    let since_epoch = Asn1Time::from_unix(0)?.diff(time)?;
    Ok(i64::from(since_epoch.days) * SECONDS_A_DAY + i64::from(since_epoch.secs))
}
