//! How an endpoint checks its peer's certificate. OpenSSL checks the chain, dates, purpose and
//! revocation.

use std::ffi::{c_int, c_void};
use std::net::IpAddr;
use std::ptr;

use foreign_types::ForeignTypeRef;
use openssl::error::ErrorStack;
use openssl::ssl::{SslContextBuilder, SslVerifyMode};
use openssl::x509::verify::X509VerifyFlags;
use openssl::x509::{X509CrlRef, X509Ref};
use openssl_sys::{self as sys, X509_STORE_CTX};

use super::config::Config;
use super::ffi;
use crate::error::{Error, Result};
use crate::pki::{certificates_from_pem, revocation_lists};

pub fn configure(context: &mut SslContextBuilder, config: &Config) -> Result<()> {
    for certificate in certificates_from_pem("trust", &config.trust)? {
        context.cert_store_mut().add_cert(certificate)?;
    }
    for file in &config.revocation_lists {
        for list in revocation_lists(&file.0)? {
            check_against(context, &list)?;
        }
    }
    if config.verify_peer {
        context.set_verify(SslVerifyMode::PEER | SslVerifyMode::FAIL_IF_NO_PEER_CERT);
    }
    if let Some(name) = &config.peer_name {
        let parameters = context.verify_param_mut();
        let outcome = match name.parse::<IpAddr>() {
            Ok(address) => parameters.set_ip(address),
            Err(_) => parameters.set_host(name),
        };
        outcome
            .map_err(|_| Error::bad_request(format!("peer_name {name:?} is not a host name")))?;
        // SAFETY: the context is live, and the callback takes no data.
        unsafe { ffi::SSL_CTX_set_cert_verify_callback(context.as_ptr(), verify, ptr::null_mut()) };
    }
    Ok(())
}

/// From the first list on, every authority of the peer's chain needs one that is in date.
fn check_against(context: &mut SslContextBuilder, list: &X509CrlRef) -> Result<(), ErrorStack> {
    let store = context.cert_store_mut();
    // SAFETY: both are live, and the store takes a reference of its own to the list.
    match unsafe { ffi::X509_STORE_add_crl(store.as_ptr(), list.as_ptr()) } {
        0 => Err(ErrorStack::get()),
        _ => store.set_flags(X509VerifyFlags::CRL_CHECK | X509VerifyFlags::CRL_CHECK_ALL),
    }
}

/// Lets the common name stand in only if there are no alternative names (RFC 6125, 6.4.4), as in
/// a minimal certificate. OpenSSL's flags give only "always" and "never".
unsafe extern "C" fn verify(store: *mut X509_STORE_CTX, _: *mut c_void) -> c_int {
    // SAFETY: OpenSSL passes a live store, which holds the peer's certificate and its own copy
    // of the parameters.
    unsafe {
        let leaf = ffi::X509_STORE_CTX_get0_cert(store);
        if !leaf.is_null() && X509Ref::from_ptr(leaf).subject_alt_names().is_none() {
            let parameters = ffi::X509_STORE_CTX_get0_param(store);
            sys::X509_VERIFY_PARAM_set_hostflags(
                parameters,
                sys::X509_CHECK_FLAG_ALWAYS_CHECK_SUBJECT,
            );
        }
        sys::X509_verify_cert(store)
    }
}
