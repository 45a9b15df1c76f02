//! `OSSL_PARAM`: the lists of named values that OpenSSL and a provider exchange.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::marker::PhantomData;
use std::ptr::{self, NonNull};

use super::abi;
use crate::Result;
use crate::evp::check;

// Names from OpenSSL's `core_names.h` that several operations use.
pub const PUBLIC_KEY: &CStr = c"pub";
pub const PRIVATE_KEY: &CStr = c"priv";
pub const ENCODED_PUBLIC_KEY: &CStr = c"encoded-pub-key";

// Types from its `core.h`.
pub const INTEGER: c_uint = 1;
pub const UTF8_STRING: c_uint = 4;
pub const OCTET_STRING: c_uint = 5;

/// One entry of a list that OpenSSL only reads. It borrows its value.
#[repr(C)]
pub struct Param<'a> {
    key: *const c_char,
    data_type: c_uint,
    data: *const c_void,
    data_size: usize,
    return_size: usize,
    value: PhantomData<&'a [u8]>,
}

// SAFETY: it is a shared borrow of plain bytes.
unsafe impl Sync for Param<'_> {}

pub const END: Param = Param::new(ptr::null(), 0, ptr::null(), 0);

impl<'a> Param<'a> {
    const fn new(
        key: *const c_char,
        data_type: c_uint,
        data: *const c_void,
        data_size: usize,
    ) -> Self {
        const UNMODIFIED: usize = usize::MAX;
        Self {
            key,
            data_type,
            data,
            data_size,
            return_size: UNMODIFIED,
            value: PhantomData,
        }
    }

    /// An entry without a value, for the lists that say what can be got or set.
    pub const fn described(key: &'static CStr, data_type: c_uint) -> Self {
        Self::new(key.as_ptr(), data_type, ptr::null(), 0)
    }

    pub const fn integer(key: &'static CStr, value: &'a c_int) -> Self {
        Self::new(
            key.as_ptr(),
            INTEGER,
            ptr::from_ref(value).cast(),
            size_of::<c_int>(),
        )
    }

    pub const fn text(key: &'static CStr, value: &'a CStr) -> Self {
        Self::new(
            key.as_ptr(),
            UTF8_STRING,
            value.as_ptr().cast(),
            value.count_bytes(),
        )
    }

    pub const fn octets(key: &'static CStr, value: &'a [u8]) -> Self {
        Self::new(
            key.as_ptr(),
            OCTET_STRING,
            value.as_ptr().cast(),
            value.len(),
        )
    }

    /// The address of a slot, from which the receiver may take an object.
    pub fn reference<T>(key: &'static CStr, slot: &'a mut Option<Box<T>>) -> Self {
        Self::new(
            key.as_ptr(),
            OCTET_STRING,
            ptr::from_mut(slot).cast(),
            size_of::<Option<Box<T>>>(),
        )
    }

    pub fn is_end(&self) -> bool {
        self.key.is_null()
    }
}

unsafe extern "C" {
    fn OSSL_PARAM_set_int(param: *mut c_void, value: c_int) -> c_int;
    fn OSSL_PARAM_set_utf8_string(param: *mut c_void, value: *const c_char) -> c_int;
    fn OSSL_PARAM_set_octet_string(
        param: *mut c_void,
        value: *const c_void,
        length: usize,
    ) -> c_int;
}

/// A list that OpenSSL passes to an entry point. Only OpenSSL makes one: it is null or terminated,
/// and its values last for the call.
#[repr(transparent)]
pub struct List(*mut openssl_sys::OSSL_PARAM);

/// An entry whose value OpenSSL asks for.
pub struct Request<'a>(NonNull<c_void>, PhantomData<&'a mut List>);

impl List {
    fn locate(&self, key: &CStr) -> Option<NonNull<openssl_sys::OSSL_PARAM>> {
        // SAFETY: the list is null or terminated.
        NonNull::new(unsafe { openssl_sys::OSSL_PARAM_locate(self.0, key.as_ptr()) })
    }

    pub fn octets(&self, key: &CStr) -> Result<Option<&[u8]>> {
        let Some(param) = self.locate(key) else {
            return Ok(None);
        };
        let (mut start, mut length) = (ptr::null(), 0);
        // SAFETY: OpenSSL checks the entry's type, and its bytes last as long as the list.
        unsafe {
            check(openssl_sys::OSSL_PARAM_get_octet_string_ptr(
                param.as_ptr(),
                &mut start,
                &mut length,
            ))?;
            Ok(Some(abi::input(start.cast(), length)))
        }
    }

    /// Whether the list gives `key` a value that isn't empty.
    pub fn gives(&self, key: &CStr) -> bool {
        // SAFETY: the entry is part of the list.
        self.locate(key)
            .is_some_and(|param| unsafe { param.as_ref() }.data_size > 0)
    }

    pub fn request(&mut self, key: &CStr) -> Option<Request<'_>> {
        self.locate(key)
            .map(|param| Request(param.cast(), PhantomData))
    }
}

impl Request<'_> {
    pub fn set_integer(self, value: c_int) -> Result<()> {
        // SAFETY: the entry is live, and OpenSSL checks its type and its room.
        check(unsafe { OSSL_PARAM_set_int(self.0.as_ptr(), value) })
    }

    pub fn set_text(self, value: &CStr) -> Result<()> {
        // SAFETY: as in `set_integer`.
        check(unsafe { OSSL_PARAM_set_utf8_string(self.0.as_ptr(), value.as_ptr()) })
    }

    pub fn set_octets(self, value: &[u8]) -> Result<()> {
        // SAFETY: as in `set_integer`.
        check(unsafe {
            OSSL_PARAM_set_octet_string(self.0.as_ptr(), value.as_ptr().cast(), value.len())
        })
    }
}
