//! Any algorithm's operations, through the same EVP calls that libssl makes.
//!
//! The `openssl` crate has no KEM calls, no key shares and no keys by name, so they are here.

mod exchange;
mod key;
mod signature;

use std::ffi::c_int;

use openssl::error::ErrorStack;

pub use exchange::{Decapsulator, Encapsulation, Encapsulator};
pub use key::{Generator, Key};
pub use signature::{Signing, Verifying};

use crate::Result;

/// Turns OpenSSL's status, which is positive on success, into its queued errors.
pub(crate) fn check(status: c_int) -> Result<()> {
    if status > 0 {
        Ok(())
    } else {
        Err(ErrorStack::get().into())
    }
}

/// The same for a pointer, which is null on failure.
pub(crate) fn check_pointer<T>(pointer: *mut T) -> Result<*mut T> {
    check((!pointer.is_null()).into()).map(|()| pointer)
}
