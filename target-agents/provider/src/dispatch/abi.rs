//! The plain parts of OpenSSL's provider interface, from its `core.h` and `core_dispatch.h`.

use std::ffi::{CString, c_char, c_int, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::{ptr, slice};

use super::params::Param;
use crate::{Error, Result};

pub const SELECT_PRIVATE_KEY: c_int = 0x01;
pub const SELECT_PUBLIC_KEY: c_int = 0x02;
pub const SELECT_KEY_PAIR: c_int = SELECT_PRIVATE_KEY | SELECT_PUBLIC_KEY;

const ERR_LIB_PROV: c_int = 57;
/// From `err.h`: the reason, with the flags of `ERR_R_FATAL`.
const ERR_R_OPERATION_FAIL: c_int = 263 | (3 << 18);

/// `OSSL_DISPATCH`: one function of a table.
#[repr(C)]
pub struct Dispatch {
    pub id: c_int,
    pub function: *const c_void,
}

// SAFETY: it points to code, which never changes.
unsafe impl Sync for Dispatch {}

/// A terminated table of functions, each under its `OSSL_FUNC_` number.
macro_rules! dispatch_table {
    ($($id:expr => $function:expr),* $(,)?) => {
        &[
            $($crate::dispatch::abi::Dispatch { id: $id, function: $function as *const std::ffi::c_void },)*
            $crate::dispatch::abi::Dispatch { id: 0, function: std::ptr::null() },
        ]
    };
}
pub(super) use dispatch_table;

/// `OSSL_CALLBACK`, with its argument.
pub struct Callback(pub CallbackFunction, pub *mut c_void);

pub type CallbackFunction = unsafe extern "C" fn(*const Param, *mut c_void) -> c_int;

impl Callback {
    /// # Safety
    /// The function and its argument must be a pair that OpenSSL passed to the current call.
    pub unsafe fn call(&self, params: &[Param]) -> bool {
        assert!(params.last().is_some_and(Param::is_end));
        // SAFETY: the caller's promise, and the list is terminated.
        unsafe { (self.0)(params.as_ptr(), self.1) > 0 }
    }
}

/// Runs the body of an entry point. An error or a panic goes to OpenSSL's queue, not across FFI.
fn guarded<T>(body: impl FnOnce() -> Result<T>) -> Option<T> {
    let result = catch_unwind(AssertUnwindSafe(body))
        .unwrap_or(Err(Error::Invalid("the provider panicked")));
    result.map_err(raise).ok()
}

/// For an entry point that returns 1 or 0.
pub fn status(body: impl FnOnce() -> Result<()>) -> c_int {
    answer(|| body().map(|()| true))
}

/// For an entry point that may also return 0 without there being an error.
pub fn answer(body: impl FnOnce() -> Result<bool>) -> c_int {
    guarded(body).unwrap_or(false).into()
}

/// For an entry point that returns a new object, or null. OpenSSL gives it back to [`free`].
pub fn object<T>(body: impl FnOnce() -> Result<T>) -> Option<Box<T>> {
    guarded(body).map(Box::new)
}

pub extern "C" fn free<T>(object: Option<Box<T>>) {
    drop(object);
}

fn raise(error: Error) {
    if let Error::OpenSsl(stack) = &error {
        return stack.put();
    }
    let message = CString::new(error.to_string()).unwrap_or_default();
    // SAFETY: the format takes one C string, which OpenSSL copies.
    unsafe {
        openssl_sys::ERR_new();
        openssl_sys::ERR_set_debug(c"aerorig-provider".as_ptr(), 0, ptr::null::<c_char>());
        openssl_sys::ERR_set_error(
            ERR_LIB_PROV,
            ERR_R_OPERATION_FAIL,
            c"%s".as_ptr(),
            message.as_ptr(),
        );
    }
}

/// # Safety
/// `start` must be null, or point to `length` bytes that don't change during `'a`.
pub unsafe fn input<'a>(start: *const u8, length: usize) -> &'a [u8] {
    if start.is_null() {
        return &[];
    }
    // SAFETY: the caller's promise.
    unsafe { slice::from_raw_parts(start, length) }
}

/// The first `needed` bytes of a caller's buffer, zeroed. `length` goes in as the room in the
/// buffer, and comes out as `needed`.
///
/// # Safety
/// `start` must be null, or point to `length` bytes that nothing else uses during `'a`.
pub unsafe fn output<'a>(
    start: *mut u8,
    length: &mut usize,
    needed: usize,
) -> Result<&'a mut [u8]> {
    if start.is_null() || *length < needed {
        return Err(Error::Invalid("the output buffer is too small"));
    }
    *length = needed;
    // SAFETY: the caller's promise. The bytes are initialised before a slice refers to them.
    unsafe {
        start.write_bytes(0, needed);
        Ok(slice::from_raw_parts_mut(start, needed))
    }
}
