//! A DTLS 1.2 server's key for the key exchange, made before the handshake and used in many.
//!
//! OpenSSL has no call for this, so the linker sends its own call for a new key here. Not every
//! KEM's private key has an encoding, so the key is kept as the seed that it is made from.

use std::mem::ManuallyDrop;
use std::sync::LazyLock;

use foreign_types::{ForeignType, ForeignTypeRef};
use openssl::error::ErrorStack;
use openssl::ex_data::Index;
use openssl::pkey::{PKey, Private};
use openssl::ssl::{Ssl, SslRef};
use openssl_sys::{EVP_PKEY, SSL};

use crate::algorithms::Algorithm;
use crate::error::Result;
use crate::random;

struct ReusedKey {
    group: u16,
    seed: String,
    key: PKey<Private>,
}

static SLOT: LazyLock<Index<Ssl, ReusedKey>> =
    LazyLock::new(|| Ssl::new_ex_index().expect("out of memory"));

unsafe extern "C" {
    /// Internal to libssl. It takes an `SSL_CONNECTION`, which is what a DTLS `SSL` points to.
    fn __real_ssl_generate_pkey_group(ssl: *mut SSL, group: u16) -> *mut EVP_PKEY;
}

pub fn attach(ssl: &mut SslRef, kex: &Algorithm, seed: Option<&str>) -> Result<()> {
    let seed = seed.map_or_else(random::draw_seed, str::to_owned);
    let group = kex.code_point;
    let key = random::aside(|| -> Result<_> {
        random::reseed(Some(&seed))?;
        // SAFETY: `ssl` is a live DTLS connection. The key, if there is one, is new and ours.
        unsafe {
            let key = __real_ssl_generate_pkey_group(ssl.as_ptr(), group);
            let key = (!key.is_null()).then(|| PKey::from_ptr(key));
            Ok(key.ok_or_else(ErrorStack::get)?)
        }
    })?;
    ssl.set_ex_data(*SLOT, ReusedKey { group, seed, key });
    Ok(())
}

pub fn seed(ssl: &SslRef) -> Option<String> {
    ssl.ex_data(*SLOT).map(|reused| reused.seed.clone())
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap_ssl_generate_pkey_group(ssl: *mut SSL, group: u16) -> *mut EVP_PKEY {
    // SAFETY: libssl passes a live connection, and releases the reference that it is given.
    unsafe {
        match SslRef::from_ptr(ssl).ex_data(*SLOT) {
            Some(reused) if reused.group == group => ManuallyDrop::new(reused.key.clone()).as_ptr(),
            _ => __real_ssl_generate_pkey_group(ssl, group),
        }
    }
}
