//! What a finished handshake used, read back from OpenSSL and never from the configuration.

use std::ffi::{CStr, c_char, c_int};

use foreign_types::ForeignTypeRef;
use openssl::pkey::{PKeyRef, Public};
use openssl::ssl::{SslRef, SslVerifyMode};
use openssl::x509::{X509Ref, X509VerifyResult};
use serde::Serialize;

use super::{ffi, policy};
use crate::algorithms::{self, Kind, describe_key};

#[derive(Serialize)]
pub struct Negotiated {
    dtls: &'static str,
    kex: Option<&'static str>,
    cipher_suite: Option<&'static str>,
    signature: Option<String>,
    peer_signature: Option<String>,
    peer_verified: bool,
    /// True for a resumed session, and also for an external pre-shared key.
    resumed: bool,
}

impl Negotiated {
    pub fn read(ssl: &SslRef) -> Option<Self> {
        let peer = match peer_raw_key(ssl) {
            Some(key) => Some(describe_key(key)),
            None => ssl.peer_certificate().as_deref().and_then(signature),
        };
        let own = ssl.certificate().filter(|_| has_signed(ssl));
        Some(Self {
            dtls: ssl.version_str().split_once("TLSv")?.1,
            kex: kex(ssl),
            cipher_suite: ssl.current_cipher()?.standard_name(),
            signature: own.and_then(signature),
            peer_verified: peer.is_some()
                && ssl.verify_mode().contains(SslVerifyMode::PEER)
                && ssl.verify_result() == X509VerifyResult::OK,
            peer_signature: peer,
            resumed: ssl.session_reused(),
        })
    }
}

/// The peer's public key, if it sent that in place of a certificate.
fn peer_raw_key(ssl: &SslRef) -> Option<&PKeyRef<Public>> {
    // SAFETY: `ssl` is live, and owns the key if there is one.
    unsafe {
        let key = ffi::SSL_get0_peer_rpk(ssl.as_ptr());
        (!key.is_null()).then(|| PKeyRef::from_ptr(key))
    }
}

/// A client that has a certificate uses it only if the server asks.
fn has_signed(ssl: &SslRef) -> bool {
    let mut key_type = 0;
    // SAFETY: `ssl` is live, and the call writes one integer.
    unsafe { ffi::SSL_get_signature_type_nid(ssl.as_ptr(), &mut key_type) == 1 }
}

fn signature(certificate: &X509Ref) -> Option<String> {
    certificate.public_key().ok().map(|key| describe_key(&key))
}

pub fn kex(ssl: &SslRef) -> Option<&'static str> {
    let algorithm = match current_group(ssl) {
        Some(used) => {
            algorithms::of_kind(Kind::Kex).find(|kex| group(ssl, kex.code_point) == Some(used))
        }
        None => policy::finite_field_used(ssl),
    };
    algorithm.map(|kex| &kex.name[..])
}

fn current_group(ssl: &SslRef) -> Option<&CStr> {
    // SAFETY: `ssl` is live. The call returns null, or a string that its context owns.
    unsafe { optional_text(ffi::SSL_get0_group_name(ssl.as_ptr())) }
}

/// OpenSSL's first name for a group, which may have several.
fn group(ssl: &SslRef, code_point: u16) -> Option<&CStr> {
    let id = ffi::TLSEXT_NID_UNKNOWN | c_int::from(code_point);
    // SAFETY: as in `current_group`.
    unsafe { optional_text(ffi::SSL_group_to_name(ssl.as_ptr(), id)) }
}

/// # Safety
/// `text` is null, or a C string that lives for `'a`.
unsafe fn optional_text<'a>(text: *const c_char) -> Option<&'a CStr> {
    // SAFETY: by this function's contract.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) })
}
