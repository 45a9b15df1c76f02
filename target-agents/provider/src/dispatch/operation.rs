//! The context of a KEM or a signature operation.

use std::ffi::c_void;
use std::ptr::NonNull;

use super::abi::object;
use crate::keys::Key;
use crate::{Error, Result};

/// Holds nothing but the key, once the operation has begun.
pub struct Operation(Option<NonNull<Key>>);

impl Operation {
    /// # Safety
    /// `key` must outlive this context's use. The `EVP_PKEY_CTX` that owns the context sees to
    /// that, by holding a reference to the key's `EVP_PKEY`.
    pub unsafe fn begin(&mut self, key: Option<NonNull<Key>>) {
        // OpenSSL passes no key when it starts again with the same one.
        self.0 = key.or(self.0);
    }

    pub fn key(&self) -> Result<&Key> {
        // SAFETY: the promise made to `begin`.
        self.0
            .map(|key| unsafe { key.as_ref() })
            .ok_or(Error::Invalid("the operation has no key"))
    }
}

pub extern "C" fn new(_provider: *mut c_void) -> Option<Box<Operation>> {
    object(|| Ok(Operation(None)))
}

pub extern "C" fn new_with_query(
    provider: *mut c_void,
    _query: *const c_void,
) -> Option<Box<Operation>> {
    new(provider)
}
