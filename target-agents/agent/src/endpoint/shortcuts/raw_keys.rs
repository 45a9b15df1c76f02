//! Raw public keys in place of certificates (RFC 7250).
//!
//! A side sends the key of its chain's leaf, and accepts the keys of the certificates in `trust`.

use std::ffi::{c_char, c_int};
use std::ptr;

use foreign_types::{ForeignType, ForeignTypeRef};
use openssl::error::ErrorStack;
use openssl::ssl::{SslContextBuilder, SslRef};
use openssl::x509::X509VerifyResult;
use openssl_sys::{EVP_PKEY, SSL, SSL_CTX};

use crate::endpoint::config::{Config, Role};
use crate::error::Result;
use crate::pki::certificates_from_pem;

const RAW_PUBLIC_KEY: u8 = 2;
const X509_V_ERR_DANE_NO_MATCH: c_int = 65;

unsafe extern "C" {
    fn SSL_CTX_set1_server_cert_type(context: *mut SSL_CTX, all: *const u8, count: usize) -> c_int;
    fn SSL_CTX_set1_client_cert_type(context: *mut SSL_CTX, all: *const u8, count: usize) -> c_int;
    fn SSL_CTX_dane_enable(context: *mut SSL_CTX) -> c_int;
    fn SSL_dane_enable(ssl: *mut SSL, domain: *const c_char) -> c_int;
    fn SSL_add_expected_rpk(ssl: *mut SSL, key: *mut EVP_PKEY) -> c_int;
}

pub fn configure(context: &mut SslContextBuilder, config: &Config) -> Result<(), ErrorStack> {
    let client_signs = match config.role {
        Role::Client => config.key.is_some(),
        Role::Server => config.verify_peer,
    };
    let context = context.as_ptr();
    // SAFETY: the context is live, and copies the list of one type.
    unsafe {
        succeeded(SSL_CTX_set1_server_cert_type(context, &RAW_PUBLIC_KEY, 1))?;
        if client_signs {
            succeeded(SSL_CTX_set1_client_cert_type(context, &RAW_PUBLIC_KEY, 1))?;
        }
        // OpenSSL matches raw keys with its code for DANE. No DNS is involved.
        succeeded(SSL_CTX_dane_enable(context))
    }
}

/// Has `ssl` accept only the keys of the certificates in `trust`.
pub fn pin(ssl: &mut SslRef, config: &Config) -> Result<()> {
    // SAFETY: `ssl` is live, and the domain may be null.
    succeeded(unsafe { SSL_dane_enable(ssl.as_ptr(), ptr::null()) })?;
    for certificate in certificates_from_pem("trust", &config.trust)? {
        let key = certificate.public_key()?;
        // SAFETY: both are live, and the connection keeps a copy of the key's encoding.
        succeeded(unsafe { SSL_add_expected_rpk(ssl.as_ptr(), key.as_ptr()) })?;
    }
    Ok(())
}

/// A plain reason for refusing an untrusted raw key. OpenSSL's own message speaks of DANE.
pub fn explain_mismatch(verification: X509VerifyResult) -> Option<&'static str> {
    (verification.as_raw() == X509_V_ERR_DANE_NO_MATCH)
        .then_some("the raw key is not a trusted one")
}

fn succeeded(status: c_int) -> Result<(), ErrorStack> {
    (status > 0).then_some(()).ok_or_else(ErrorStack::get)
}
