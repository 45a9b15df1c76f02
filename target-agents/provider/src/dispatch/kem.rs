//! The entry points of provider-kem(7).

use std::ffi::c_int;
use std::ptr::NonNull;

use super::abi::{Dispatch, dispatch_table, free, input, output, status};
use super::operation::{self, Operation};
use super::params::List;
use crate::Error;
use crate::keys::Key;

const NEWCTX: c_int = 1;
const ENCAPSULATE_INIT: c_int = 2;
const ENCAPSULATE: c_int = 3;
const DECAPSULATE_INIT: c_int = 4;
const DECAPSULATE: c_int = 5;
const FREECTX: c_int = 6;

const NO_LENGTH: Error = Error::Invalid("an output has no length");

pub const FUNCTIONS: &[Dispatch] = dispatch_table![
    NEWCTX => operation::new,
    ENCAPSULATE_INIT => begin,
    ENCAPSULATE => encapsulate,
    DECAPSULATE_INIT => begin,
    DECAPSULATE => decapsulate,
    FREECTX => free::<Operation>,
];

unsafe extern "C" fn begin(
    operation: &mut Operation,
    key: Option<NonNull<Key>>,
    _params: List,
) -> c_int {
    // SAFETY: the key is that of the `EVP_PKEY_CTX`.
    unsafe { operation.begin(key) };
    1
}

/// With no buffer for the ciphertext, it only gives the lengths.
unsafe extern "C" fn encapsulate(
    operation: &Operation,
    ciphertext: *mut u8,
    ciphertext_length: Option<&mut usize>,
    secret: *mut u8,
    secret_length: Option<&mut usize>,
) -> c_int {
    status(|| {
        let key = operation.key()?;
        let (ciphertext_length, secret_length) =
            ciphertext_length.zip(secret_length).ok_or(NO_LENGTH)?;
        let lengths = (key.algorithm.output_bytes, key.shared_secret_bytes()?);
        if ciphertext.is_null() {
            (*ciphertext_length, *secret_length) = lengths;
            return Ok(());
        }
        // SAFETY: OpenSSL's caller gives two separate buffers of the lengths that it states.
        unsafe {
            key.encapsulate(
                output(ciphertext, ciphertext_length, lengths.0)?,
                output(secret, secret_length, lengths.1)?,
            )
        }
    })
}

/// With no buffer for the secret, it only gives the length.
unsafe extern "C" fn decapsulate(
    operation: &Operation,
    secret: *mut u8,
    secret_length: Option<&mut usize>,
    ciphertext: *const u8,
    ciphertext_length: usize,
) -> c_int {
    status(|| {
        let key = operation.key()?;
        let secret_length = secret_length.ok_or(NO_LENGTH)?;
        let needed = key.shared_secret_bytes()?;
        if secret.is_null() {
            *secret_length = needed;
            return Ok(());
        }
        // SAFETY: OpenSSL's caller gives two separate buffers of the lengths that it states.
        unsafe {
            key.decapsulate(
                input(ciphertext, ciphertext_length),
                output(secret, secret_length, needed)?,
            )
        }
    })
}
