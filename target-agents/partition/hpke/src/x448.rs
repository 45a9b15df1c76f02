//! OpenSSL's DHKEM(X448, HKDF-SHA512). The `openssl` crate has no call for it.

use std::ffi::c_int;
use std::ptr::{self, NonNull};

use aerorig_liboqs::Secret;
use hpke::rand_core::Rng;
use openssl_sys::{self as ffi, EVP_PKEY, EVP_PKEY_CTX, EVP_PKEY_X448, OSSL_PARAM};
use zeroize::Zeroizing;

use crate::{Invalid, Random};

pub const KEY_BYTES: usize = 56;
const SHARED_BYTES: usize = 64;

unsafe extern "C" {
    fn EVP_PKEY_auth_encapsulate_init(
        context: *mut EVP_PKEY_CTX,
        sender: *mut EVP_PKEY,
        parameters: *const OSSL_PARAM,
    ) -> c_int;
    fn EVP_PKEY_auth_decapsulate_init(
        context: *mut EVP_PKEY_CTX,
        sender: *mut EVP_PKEY,
        parameters: *const OSSL_PARAM,
    ) -> c_int;
}

pub struct Key(NonNull<EVP_PKEY>);

impl Key {
    pub fn generate(random: &mut Random) -> Result<Self, Invalid> {
        let secret = draw(random);
        // SAFETY: OpenSSL copies the bytes, whose length is passed.
        let key = unsafe {
            let engine = ptr::null_mut();
            ffi::EVP_PKEY_new_raw_private_key(EVP_PKEY_X448, engine, secret.as_ptr(), KEY_BYTES)
        };
        NonNull::new(key).map(Self).ok_or_else(failure)
    }

    fn of_peer(public: &[u8]) -> Result<Self, Invalid> {
        // SAFETY: as above.
        let key = unsafe {
            let engine = ptr::null_mut();
            ffi::EVP_PKEY_new_raw_public_key(EVP_PKEY_X448, engine, public.as_ptr(), public.len())
        };
        NonNull::new(key).map(Self).ok_or_else(failure)
    }

    pub fn public(&self) -> Result<Vec<u8>, Invalid> {
        let (mut public, mut length) = (vec![0; KEY_BYTES], KEY_BYTES);
        // SAFETY: the key is live, and the buffer's length is passed.
        check(unsafe {
            ffi::EVP_PKEY_get_raw_public_key(self.0.as_ptr(), public.as_mut_ptr(), &mut length)
        })?;
        Ok(public)
    }
}

impl Drop for Key {
    fn drop(&mut self) {
        // SAFETY: this holds one reference to the key. OpenSSL wipes it with the last.
        unsafe { ffi::EVP_PKEY_free(self.0.as_ptr()) }
    }
}

struct Context(NonNull<EVP_PKEY_CTX>);

impl Context {
    fn new(key: &Key) -> Result<Self, Invalid> {
        // SAFETY: the key is live, and the context takes a reference of its own to it.
        let context = unsafe { ffi::EVP_PKEY_CTX_new(key.0.as_ptr(), ptr::null_mut()) };
        NonNull::new(context).map(Self).ok_or_else(failure)
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: nothing else refers to the context.
        unsafe { ffi::EVP_PKEY_CTX_free(self.0.as_ptr()) }
    }
}

pub fn encapsulate(
    sender: Option<&Key>,
    recipient: &[u8],
    random: &mut Random,
) -> Result<(Secret, Vec<u8>), Invalid> {
    let owner = Context::new(&Key::of_peer(recipient)?)?;
    let context = owner.0.as_ptr();
    // The ephemeral key is derived from this, so OpenSSL's own generator is never asked.
    let mut material = draw(random);
    let (mut encapsulation, mut shared) = (vec![0; KEY_BYTES], Secret::new(vec![0; SHARED_BYTES]));
    // SAFETY: the context and the key are live, the list of parameters has its end mark and
    // outlives the call that copies from it, and each buffer's length is passed.
    unsafe {
        let start = material.as_mut_ptr().cast();
        let parameters = [
            ffi::OSSL_PARAM_construct_octet_string(c"ikme".as_ptr(), start, KEY_BYTES),
            ffi::OSSL_PARAM_construct_end(),
        ];
        check(match sender {
            Some(key) => {
                EVP_PKEY_auth_encapsulate_init(context, key.0.as_ptr(), parameters.as_ptr())
            }
            None => ffi::EVP_PKEY_encapsulate_init(context, parameters.as_ptr()),
        })?;
        check(ffi::EVP_PKEY_encapsulate(
            context,
            encapsulation.as_mut_ptr(),
            &mut encapsulation.len(),
            shared.as_mut_ptr(),
            &mut shared.len(),
        ))?;
    }
    Ok((shared, encapsulation))
}

pub fn decapsulate(
    own: &Key,
    sender: Option<&[u8]>,
    encapsulation: &[u8],
) -> Result<Secret, Invalid> {
    let (owner, sender) = (Context::new(own)?, sender.map(Key::of_peer).transpose()?);
    let context = owner.0.as_ptr();
    let mut shared = Secret::new(vec![0; SHARED_BYTES]);
    // SAFETY: the context and the key are live, and each buffer's length is passed.
    unsafe {
        check(match &sender {
            Some(key) => EVP_PKEY_auth_decapsulate_init(context, key.0.as_ptr(), ptr::null()),
            None => ffi::EVP_PKEY_decapsulate_init(context, ptr::null()),
        })?;
        check(ffi::EVP_PKEY_decapsulate(
            context,
            shared.as_mut_ptr(),
            &mut shared.len(),
            encapsulation.as_ptr(),
            encapsulation.len(),
        ))?;
    }
    Ok(shared)
}

fn draw(random: &mut Random) -> Zeroizing<[u8; KEY_BYTES]> {
    let mut bytes = Zeroizing::new([0; KEY_BYTES]);
    random.fill_bytes(&mut *bytes);
    bytes
}

fn check(status: c_int) -> Result<(), Invalid> {
    (status == 1).then_some(()).ok_or_else(failure)
}

/// Empties OpenSSL's queue of errors, which would otherwise take from the partition's heap.
fn failure() -> Invalid {
    // SAFETY: it takes no argument, and touches only this thread's queue.
    unsafe { ffi::ERR_clear_error() };
    Invalid
}
