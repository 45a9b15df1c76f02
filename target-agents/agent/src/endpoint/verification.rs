//! How an endpoint checks its peer's certificate. OpenSSL checks the chain, dates and purpose.

use std::ffi::{c_int, c_void};
use std::net::IpAddr;
use std::ptr;

use foreign_types::ForeignTypeRef;
use openssl::ssl::{SslContextBuilder, SslVerifyMode};
use openssl::x509::X509Ref;
use openssl_sys::{self as sys, X509_STORE_CTX};

use super::config::Config;
use super::ffi;
use crate::error::{Error, Result};
use crate::pki::certificates_from_pem;

pub fn configure(context: &mut SslContextBuilder, config: &Config) -> Result<()> {
    for certificate in certificates_from_pem("trust", &config.trust)? {
        context.cert_store_mut().add_cert(certificate)?;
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
