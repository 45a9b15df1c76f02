//! Names the type of a key from its OID, for when OpenSSL can't read the key itself.

use std::ffi::{c_char, c_int, c_long};
use std::ptr;

use aerorig_provider::algorithms;
use foreign_types::ForeignTypeRef;
use openssl::asn1::Asn1ObjectRef;
use openssl::x509::X509Ref;
use openssl_sys::{self as sys, ASN1_OBJECT, PKCS8_PRIV_KEY_INFO, X509_ALGOR};

/// Families that users meet and OpenSSL has no name for, by the start of their OIDs. From the OID
/// tables of IETF-Hackathon/pqc-certificates.
const FAMILIES: [(&str, &str); 7] = [
    ("1.3.6.1.5.5.7.6.", "a composite"),
    ("2.16.840.1.114027.80.", "a draft composite"),
    ("1.3.6.1.4.1.2.267.11.", "Dilithium with AES"),
    ("1.3.6.1.4.1.2.267.12.", "the 2023 draft of ML-DSA"),
    ("1.0.18033.2.2.7.", "FrodoKEM"),
    ("1.3.9999.3.", "a variant of Falcon"),
    ("1.3.9999.6.", "a variant of SPHINCS+"),
];

enum Opaque {}

unsafe extern "C" {
    fn X509_get_X509_PUBKEY(certificate: *const sys::X509) -> *const Opaque;
    fn X509_PUBKEY_get0_param(
        oid: &mut *const ASN1_OBJECT,
        key: *mut *const u8,
        key_length: *mut c_int,
        algorithm: *mut *const X509_ALGOR,
        public: *const Opaque,
    ) -> c_int;
    fn PKCS8_pkey_get0(
        oid: &mut *const ASN1_OBJECT,
        key: *mut *const u8,
        key_length: *mut c_int,
        algorithm: *mut *const X509_ALGOR,
        info: *const PKCS8_PRIV_KEY_INFO,
    ) -> c_int;
    fn d2i_X509_SIG(reuse: *mut *mut Opaque, der: &mut *const u8, length: c_long) -> *mut Opaque;
    fn X509_SIG_free(encrypted: *mut Opaque);
    fn PKCS8_decrypt(
        encrypted: *const Opaque,
        password: *const c_char,
        length: c_int,
    ) -> *mut PKCS8_PRIV_KEY_INFO;
}

pub fn of_certificate(certificate: &X509Ref) -> String {
    let (mut oid, null) = (ptr::null(), ptr::null_mut());
    // SAFETY: a certificate that has been parsed has a key with an OID, and owns both.
    unsafe {
        let public = X509_get_X509_PUBKEY(certificate.as_ptr());
        X509_PUBKEY_get0_param(&mut oid, null, ptr::null_mut(), ptr::null_mut(), public);
        explained(&Asn1ObjectRef::from_ptr(oid.cast_mut()).to_string())
    }
}

/// None if `der` isn't PKCS #8, or the password doesn't open it.
pub fn of_pkcs8(der: &[u8], password: Option<&str>) -> Option<String> {
    let (length, password) = (der.len().try_into().ok()?, password.unwrap_or_default());
    let password_length = password.len().try_into().ok()?;
    let (mut oid, null) = (ptr::null(), ptr::null_mut());
    // SAFETY: each buffer is passed with its length. Both structures are ours, and freed once,
    // the second after its OID has been read.
    unsafe {
        let mut info = sys::d2i_PKCS8_PRIV_KEY_INFO(ptr::null_mut(), &mut der.as_ptr(), length);
        let encrypted = d2i_X509_SIG(ptr::null_mut(), &mut der.as_ptr(), length);
        if info.is_null() && !encrypted.is_null() {
            info = PKCS8_decrypt(encrypted, password.as_ptr().cast(), password_length);
        }
        X509_SIG_free(encrypted);
        if info.is_null() {
            return None;
        }
        PKCS8_pkey_get0(&mut oid, null, ptr::null_mut(), ptr::null_mut(), info);
        let name = Asn1ObjectRef::from_ptr(oid.cast_mut()).to_string();
        sys::PKCS8_PRIV_KEY_INFO_free(info);
        Some(explained(&name))
    }
}

/// Turns OpenSSL's text for an OID, a name or else its numbers, into one that users know.
pub fn explained(oid: &str) -> String {
    if let Some(algorithm) = algorithms::find(oid).or_else(|| algorithms::with_former_oid(oid)) {
        return algorithm.name.clone();
    }
    match FAMILIES.iter().find(|(start, _)| oid.starts_with(start)) {
        Some((_, family)) => format!("{family} ({oid})"),
        None if oid.starts_with(char::is_numeric) => format!("of an unknown type ({oid})"),
        None => oid.into(),
    }
}
