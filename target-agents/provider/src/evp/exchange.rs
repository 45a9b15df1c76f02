//! Encapsulation and decapsulation.

use std::ptr;

use aerorig_liboqs::Secret;
use foreign_types::ForeignType;
use openssl::pkey::Private;
use openssl::pkey_ctx::PkeyCtx;
use openssl_sys::{
    EVP_PKEY_decapsulate, EVP_PKEY_decapsulate_init, EVP_PKEY_encapsulate,
    EVP_PKEY_encapsulate_init,
};

use super::{Key, check};
use crate::Result;

pub struct Encapsulation {
    pub ciphertext: Vec<u8>,
    pub secret: Secret,
}

pub struct Encapsulator(PkeyCtx<Private>);

impl Encapsulator {
    pub fn new(key: &Key) -> Result<Self> {
        let context = key.context()?;
        // SAFETY: the context is live.
        check(unsafe { EVP_PKEY_encapsulate_init(context.as_ptr(), ptr::null()) })?;
        Ok(Self(context))
    }

    pub fn encapsulate(&mut self) -> Result<Encapsulation> {
        let (context, none) = (self.0.as_ptr(), ptr::null_mut());
        let (mut ciphertext_bytes, mut secret_bytes) = (0, 0);
        // SAFETY: null buffers ask for the lengths.
        check(unsafe {
            EVP_PKEY_encapsulate(
                context,
                none,
                &mut ciphertext_bytes,
                none,
                &mut secret_bytes,
            )
        })?;
        let mut ciphertext = vec![0; ciphertext_bytes];
        let mut secret = Secret::new(vec![0; secret_bytes]);
        // SAFETY: the buffers have the lengths that are passed with them.
        check(unsafe {
            EVP_PKEY_encapsulate(
                context,
                ciphertext.as_mut_ptr(),
                &mut ciphertext_bytes,
                secret.as_mut_ptr(),
                &mut secret_bytes,
            )
        })?;
        Ok(Encapsulation { ciphertext, secret })
    }
}

pub struct Decapsulator(PkeyCtx<Private>);

impl Decapsulator {
    pub fn new(key: &Key) -> Result<Self> {
        let context = key.context()?;
        // SAFETY: the context is live.
        check(unsafe { EVP_PKEY_decapsulate_init(context.as_ptr(), ptr::null()) })?;
        Ok(Self(context))
    }

    pub fn decapsulate(&mut self, ciphertext: &[u8]) -> Result<Secret> {
        let (context, input) = (self.0.as_ptr(), ciphertext.as_ptr());
        let mut secret_bytes = 0;
        // SAFETY: a null buffer asks for the length, and the ciphertext's is passed.
        check(unsafe {
            EVP_PKEY_decapsulate(
                context,
                ptr::null_mut(),
                &mut secret_bytes,
                input,
                ciphertext.len(),
            )
        })?;
        let mut secret = Secret::new(vec![0; secret_bytes]);
        // SAFETY: both buffers have the lengths that are passed with them.
        check(unsafe {
            EVP_PKEY_decapsulate(
                context,
                secret.as_mut_ptr(),
                &mut secret_bytes,
                input,
                ciphertext.len(),
            )
        })?;
        Ok(secret)
    }
}
