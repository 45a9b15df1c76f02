//! Certificate compression with zlib (RFC 8879).

use std::ffi::c_int;
use std::ptr;

use openssl::error::ErrorStack;
use openssl::ssl::{SslContextBuilder, SslOptions};
use openssl_sys::{self as sys, SSL_CTX};

use crate::endpoint::config::{Config, Role};
use crate::endpoint::ffi;
use crate::error::Result;

const ZLIB: c_int = 1;

unsafe extern "C" {
    fn SSL_CTX_get1_compressed_cert(
        context: *mut SSL_CTX,
        algorithm: c_int,
        data: *mut *mut u8,
        original_length: *mut usize,
    ) -> usize;
    fn SSL_CTX_set1_compressed_cert(
        context: *mut SSL_CTX,
        algorithm: c_int,
        data: *mut u8,
        length: usize,
        original_length: usize,
    ) -> c_int;
}

pub fn configure(context: &mut SslContextBuilder, config: &Config) -> Result<()> {
    context.clear_options(SslOptions::from_bits_retain(
        ffi::SSL_OP_NO_TX_CERTIFICATE_COMPRESSION | ffi::SSL_OP_NO_RX_CERTIFICATE_COMPRESSION,
    ));
    // A client compresses its chain during the handshake.
    if config.role == Role::Server && config.key.is_some() {
        compress_chain(context)?;
    }
    Ok(())
}

/// `SSL_CTX_compress_certs` would pass over post-quantum keys, which come from providers.
fn compress_chain(context: &mut SslContextBuilder) -> Result<(), ErrorStack> {
    let (context, mut data, mut original) = (context.as_ptr(), ptr::null_mut(), 0);
    // SAFETY: the context is live. The first call allocates `data`, and the second copies it.
    let is_set = unsafe {
        let length = SSL_CTX_get1_compressed_cert(context, ZLIB, &mut data, &mut original);
        let is_set =
            length > 0 && SSL_CTX_set1_compressed_cert(context, ZLIB, data, length, original) == 1;
        sys::OPENSSL_free(data.cast());
        is_set
    };
    is_set.then_some(()).ok_or_else(ErrorStack::get)
}
