//! The formats that users' certificates and keys come in: PEM, DER, PKCS #7 and PKCS #12.

use std::cell::Cell;
use std::cmp::Reverse;
use std::sync::Once;
use std::{iter, mem};

use base64::prelude::{BASE64_STANDARD, Engine};
use openssl::error::ErrorStack;
use openssl::pkcs7::Pkcs7;
use openssl::pkcs12::{ParsedPkcs12_2, Pkcs12};
use openssl::pkey::{PKey, Private};
use openssl::provider::Provider;
use openssl::x509::{X509, X509VerifyResult};

use super::oids;
use crate::error::{Error, Result, reasons, require};

const BEGIN: &str = "-----BEGIN ";

pub struct Certificates {
    pub list: Vec<X509>,
    /// PKCS #7 and PKCS #12 hold a set, whose order is no choice of the user's.
    pub from_a_set: bool,
}

/// The file as PEM text, if it is that: with no byte-order mark, indentation or odd line ends.
pub fn pem_text(kind: &str, file: &[u8]) -> Result<Option<String>> {
    require!(!file.trim_ascii().is_empty(), "the {kind} file is empty");
    require!(
        !file.starts_with(b"\xFF\xFE") && !file.starts_with(b"\xFE\xFF"),
        "the {kind} file is saved as UTF-16; save it as UTF-8"
    );
    let text = String::from_utf8_lossy(file).replace('\u{FEFF}', "");
    if !text.contains(BEGIN) {
        return Ok(None);
    }
    // Joining two files whose first lacks a final newline runs their markers together.
    let text = text.replace("----------", "-----\n-----");
    let text = text.replace("\r\n", "\n");
    let lines: Vec<&str> = text.split(['\r', '\n']).map(str::trim).collect();
    Ok(Some(lines.join("\n") + "\n"))
}

/// Each block's label, and its whole text.
pub fn pem_blocks(text: &str) -> impl Iterator<Item = (&str, String)> {
    let rests = text.split(BEGIN).skip(1);
    rests.filter_map(|rest| Some((rest.split_once("-----")?.0, format!("{BEGIN}{rest}"))))
}

pub fn certificates(file: &[u8], password: Option<&str>) -> Result<Certificates> {
    let (mut list, mut from_a_set) = (Vec::new(), true);
    if let Some(text) = pem_text("certificate", file)? {
        (list, from_a_set) = pem_certificates(&text)?;
    } else if let Ok(bundle) = Pkcs7::from_der(file) {
        list = in_pkcs7(&bundle);
    } else if let Ok(store) = Pkcs12::from_der(file) {
        let contents = open_pkcs12(&store, password)?;
        list.extend(contents.cert);
        list.extend(contents.ca.into_iter().flatten());
    } else {
        (list, from_a_set) = (der_certificates(file)?, false);
    }
    require!(!list.is_empty(), "the certificate file has no certificate");
    if from_a_set {
        let all = list.clone();
        list.sort_by_cached_key(|each| Reverse(issuers_above(each, &all)));
    }
    Ok(Certificates { list, from_a_set })
}

fn pem_certificates(text: &str) -> Result<(Vec<X509>, bool)> {
    let (mut list, mut from_a_set) = (Vec::new(), false);
    for (label, block) in pem_blocks(text) {
        if !(label.ends_with("CERTIFICATE") || label.starts_with("PKCS")) {
            continue;
        }
        let block = block.replace("TRUSTED CERTIFICATE", "CERTIFICATE");
        // Windows labels its PKCS #7 files as certificates.
        match (
            X509::from_pem(block.as_bytes()),
            Pkcs7::from_pem(block.as_bytes()),
        ) {
            (Ok(certificate), _) => list.push(certificate),
            (_, Ok(bundle)) => {
                list.extend(in_pkcs7(&bundle));
                from_a_set = true;
            }
            (Err(stack), _) => {
                let message = format!("a PEM certificate is damaged: {}", reasons(&stack));
                return Err(Error::BadRequest(message));
            }
        }
    }
    require!(
        from_a_set || !list.is_empty(),
        "the certificate file is PEM, but has no BEGIN CERTIFICATE block"
    );
    Ok((list, from_a_set))
}

fn der_certificates(mut file: &[u8]) -> Result<Vec<X509>> {
    const UNKNOWN: &str =
        "the certificate file is neither PEM nor whole DER certificates, PKCS #7 or PKCS #12";
    // The other formats' complaints would be blamed for this one's.
    drop(ErrorStack::get());
    let mut certificates = Vec::new();
    while !file.trim_ascii().is_empty() {
        let certificate = X509::from_der(file).map_err(|_| Error::bad_request(UNKNOWN))?;
        file = file.get(certificate.to_der()?.len()..).unwrap_or_default();
        certificates.push(certificate);
    }
    Ok(certificates)
}

fn in_pkcs7(bundle: &Pkcs7) -> Vec<X509> {
    let certificates = bundle.signed().and_then(|signed| signed.certificates());
    let certificates = certificates.into_iter().flatten();
    certificates.map(ToOwned::to_owned).collect()
}

/// The length of the path from `certificate` up through `all`. Authorities may sign each other.
fn issuers_above(certificate: &X509, all: &[X509]) -> usize {
    let issuer = |subject: &&X509| {
        let mut others = all.iter().filter(|other| other != subject);
        others.find(|other| other.issued(subject) == X509VerifyResult::OK)
    };
    let path = iter::successors(Some(certificate), issuer);
    path.take(all.len()).count()
}

/// Reads a key, and never prompts for a password. A post-quantum one may lack its public part.
pub fn private_key(file: &[u8], password: Option<&str>) -> Result<PKey<Private>> {
    let encrypted = Cell::new(false);
    let give_password = |buffer: &mut [u8]| {
        encrypted.set(true);
        load_old_ciphers();
        let given = password.unwrap_or_default().as_bytes();
        let length = given.len().min(buffer.len());
        buffer[..length].copy_from_slice(&given[..length]);
        Ok(length)
    };
    let (key, der) = match pem_text("key", file)? {
        Some(text) => {
            let found = pem_blocks(&text).find(|(label, _)| label.ends_with("PRIVATE KEY"));
            let (label, block) = found.ok_or_else(|| {
                Error::bad_request("the key file is PEM, but has no BEGIN PRIVATE KEY block")
            })?;
            require!(
                label != "OPENSSH PRIVATE KEY",
                "the key is in OpenSSH's format; `ssh-keygen -p -m PKCS8` converts it"
            );
            let key = PKey::private_key_from_pem_callback(block.as_bytes(), give_password);
            (key, pem_contents(&block))
        }
        None => {
            if let Ok(store) = Pkcs12::from_der(file) {
                let key = open_pkcs12(&store, password)?.pkey;
                return key.ok_or_else(|| Error::bad_request("the PKCS #12 file has no key"));
            }
            let key = PKey::private_key_from_der(file).or_else(|plain| {
                let key = PKey::private_key_from_pkcs8_callback(file, give_password);
                key.map_err(|stack| if encrypted.get() { stack } else { plain })
            });
            (key, file.to_vec())
        }
    };
    key.map_err(|stack| match oids::of_pkcs8(&der, password) {
        Some(name) => unreadable(&name, &stack),
        None if encrypted.get() => locked("the key", password, &stack),
        None => Error::bad_request("the key is damaged, or not a PEM or DER private key"),
    })
}

/// Empty if the block is damaged.
fn pem_contents(block: &str) -> Vec<u8> {
    let lines = block.lines().skip(1);
    let text: String = lines.take_while(|line| !line.starts_with('-')).collect();
    BASE64_STANDARD.decode(text).unwrap_or_default()
}

/// A file that needs no password opens even if one is given, since that may be another file's.
fn open_pkcs12(store: &Pkcs12, password: Option<&str>) -> Result<ParsedPkcs12_2> {
    load_old_ciphers();
    let given = store.parse2(password.unwrap_or_default());
    let opened = given.or_else(|stack| store.parse2("").map_err(|_| stack));
    opened.map_err(|stack| {
        // OpenSSL names the type of a key that it has decrypted and can't read.
        let mut notes = stack.errors().iter().filter_map(|error| error.data());
        match notes.find_map(|note| note.strip_prefix("TYPE=")) {
            Some(name) => unreadable(&oids::explained(name), &stack),
            None => locked("the PKCS #12 file", password, &stack),
        }
    })
}

/// Windows, Java 8 and OpenSSL 1.1 encrypt with RC2, which only the legacy provider has. None of
/// its ciphers is in a cipher suite of this build.
fn load_old_ciphers() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| mem::forget(Provider::try_load(None, "legacy", true)));
}

fn locked(what: &str, password: Option<&str>, stack: &ErrorStack) -> Error {
    let reasons = reasons(stack);
    Error::BadRequest(match password {
        None => format!("{what} is encrypted, and no password is given"),
        Some(_)
            if ["unsupported", "unknown"]
                .iter()
                .any(|word| reasons.contains(word)) =>
        {
            format!("{what} is encrypted in a way that this build lacks: {reasons}")
        }
        Some(_) => format!("{what} is encrypted with another password, or is damaged"),
    })
}

fn unreadable(key_type: &str, stack: &ErrorStack) -> Error {
    // A provider's own words say what is wrong. Without any, none has taken the key for its own.
    let errors = stack.errors().iter();
    let mut words = errors.filter(|error| error.library() == Some("Provider routines"));
    let cause = words.find_map(|error| {
        error
            .data()
            .filter(|text| !text.is_empty())
            .or(error.reason())
    });
    let cause = cause.unwrap_or("this build lacks its type or its layout");
    Error::BadRequest(format!("the key is {key_type}, and can't be read: {cause}"))
}
