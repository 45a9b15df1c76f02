//! What type a key has, whichever provider it comes from.

use std::ffi::{CStr, CString, c_char, c_int};

use foreign_types::ForeignTypeRef;
use openssl::pkey::PKeyRef;
use openssl_sys::{EVP_PKEY, EVP_PKEY_is_a};

unsafe extern "C" {
    fn EVP_PKEY_get0_type_name(key: *const EVP_PKEY) -> *const c_char;
    fn EVP_PKEY_get_group_name(
        key: *const EVP_PKEY,
        name: *mut c_char,
        room: usize,
        length: *mut usize,
    ) -> c_int;
}

pub fn has_type<T>(key: &PKeyRef<T>, name: &CStr) -> bool {
    // SAFETY: the key is live, and the name is a C string.
    unsafe { EVP_PKEY_is_a(key.as_ptr(), name.as_ptr()) == 1 }
}

pub fn type_name<T>(key: &PKeyRef<T>) -> String {
    // SAFETY: the key is live, and owns the string if there is one.
    unsafe {
        let name = EVP_PKEY_get0_type_name(key.as_ptr());
        if name.is_null() {
            return String::new();
        }
        CStr::from_ptr(name).to_string_lossy().into_owned()
    }
}

/// OpenSSL's name for the key's curve or finite field, if it has one.
pub fn group_name<T>(key: &PKeyRef<T>) -> Option<CString> {
    let (mut name, mut length) = ([0_u8; 64], 0);
    // SAFETY: the key is live, and the call keeps to the room that it is given.
    let found = unsafe {
        EVP_PKEY_get_group_name(
            key.as_ptr(),
            name.as_mut_ptr().cast(),
            name.len(),
            &mut length,
        )
    };
    CString::new(&name[..length]).ok().filter(|_| found == 1)
}
