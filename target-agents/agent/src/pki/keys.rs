//! Keys of any provider's types, which the `openssl` crate has no calls for.

use std::ffi::{CStr, CString, c_char, c_int};
use std::ptr;

use foreign_types::{ForeignType, ForeignTypeRef};
use openssl::dh::Dh;
use openssl::error::ErrorStack;
use openssl::pkey::{PKey, PKeyRef, Params, Private};
use openssl::pkey_ctx::PkeyCtx;
use openssl_sys::{EVP_PKEY, EVP_PKEY_CTX, EVP_PKEY_CTX_new_from_name};

unsafe extern "C" {
    fn EVP_PKEY_CTX_set_group_name(context: *mut EVP_PKEY_CTX, name: *const c_char) -> c_int;
    fn EVP_PKEY_get0_type_name(key: *const EVP_PKEY) -> *const c_char;
    fn EVP_PKEY_get_group_name(
        key: *const EVP_PKEY,
        name: *mut c_char,
        room: usize,
        length: *mut usize,
    ) -> c_int;
}

pub fn generate(
    key_type: &str,
    curve: Option<&str>,
    bits: Option<u32>,
) -> Result<PKey<Private>, ErrorStack> {
    let c_string = |name| CString::new(name).expect("names come from the table of algorithms");
    // SAFETY: the name is a C string, and a context that isn't null is ours to own.
    let mut context = unsafe {
        let name = c_string(key_type);
        let context = EVP_PKEY_CTX_new_from_name(ptr::null_mut(), name.as_ptr(), ptr::null());
        if context.is_null() {
            return Err(ErrorStack::get());
        }
        PkeyCtx::<()>::from_ptr(context)
    };
    context.keygen_init()?;
    if let Some(curve) = curve.map(c_string) {
        // SAFETY: the context is live, and the name is a C string that it copies.
        if unsafe { EVP_PKEY_CTX_set_group_name(context.as_ptr(), curve.as_ptr()) } != 1 {
            return Err(ErrorStack::get());
        }
    }
    if let Some(bits) = bits {
        context.set_rsa_keygen_bits(bits)?;
    }
    context.keygen()
}

pub fn field_parameters(name: &str) -> Result<Dh<Params>, ErrorStack> {
    let key = generate("DH", Some(name), None)?.dh()?;
    Dh::from_pqg(key.prime_p().to_owned()?, None, key.generator().to_owned()?)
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
pub fn group_name<T>(key: &PKeyRef<T>) -> Option<String> {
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
    (found == 1).then(|| String::from_utf8_lossy(&name[..length]).into_owned())
}
