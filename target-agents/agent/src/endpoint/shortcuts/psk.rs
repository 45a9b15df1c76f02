//! An external pre-shared key in version 1.3. OpenSSL takes it in the form of a session.

use std::ffi::{c_int, c_void};
use std::mem::ManuallyDrop;
use std::sync::LazyLock;
use std::{ptr, slice};

use foreign_types::{ForeignType, ForeignTypeRef};
use openssl::error::ErrorStack;
use openssl::ex_data::Index;
use openssl::ssl::{Ssl, SslCipher, SslRef, SslSession};
use openssl::stack::StackRef;
use openssl_sys::{SSL, SSL_CIPHER, SSL_SESSION, stack_st_SSL_CIPHER};

use crate::dtls_version::{Protocol, Version};
use crate::endpoint::config::Psk;
use crate::error::{Error, Result, require};

/// RFC 9257 asks for at least 128 bits.
const KEY_BYTES: std::ops::RangeInclusive<usize> = 16..=64;
const IDENTITY_BYTES: std::ops::RangeInclusive<usize> = 1..=256;

/// The key, and the name of its suite.
static SLOT: LazyLock<Index<Ssl, (Psk, String)>> =
    LazyLock::new(|| Ssl::new_ex_index().expect("out of memory"));

type Offer = unsafe extern "C" fn(
    *mut SSL,
    *const c_void,
    *mut *const u8,
    *mut usize,
    *mut *mut SSL_SESSION,
) -> c_int;
type Find = unsafe extern "C" fn(*mut SSL, *const u8, usize, *mut *mut SSL_SESSION) -> c_int;

unsafe extern "C" {
    fn SSL_get_ciphers(ssl: *const SSL) -> *mut stack_st_SSL_CIPHER;
    fn SSL_is_dtls(ssl: *const SSL) -> c_int;
    safe fn SSL_SESSION_new() -> *mut SSL_SESSION;
    fn SSL_SESSION_set1_master_key(to: *mut SSL_SESSION, key: *const u8, length: usize) -> c_int;
    fn SSL_SESSION_set_cipher(to: *mut SSL_SESSION, suite: *const SSL_CIPHER) -> c_int;
    fn SSL_SESSION_set_protocol_version(to: *mut SSL_SESSION, version: c_int) -> c_int;
    fn SSL_set_psk_use_session_callback(ssl: *mut SSL, callback: Offer);
    fn SSL_set_psk_find_session_callback(ssl: *mut SSL, callback: Find);
}

/// Has a client offer the key, or a server accept it. It is bound to the named suite's hash.
pub fn attach(ssl: &mut SslRef, psk: &Psk, suite_name: &str) -> Result<()> {
    require!(
        KEY_BYTES.contains(&psk.key.0.len()) && IDENTITY_BYTES.contains(&psk.identity.len()),
        "a pre-shared key has {KEY_BYTES:?} bytes, and its identity {IDENTITY_BYTES:?}"
    );
    new_session(ssl, psk, suite_name)?;
    ssl.set_ex_data(*SLOT, (psk.clone(), suite_name.into()));
    // SAFETY: `ssl` is live. OpenSSL calls only the one for its role.
    unsafe {
        SSL_set_psk_use_session_callback(ssl.as_ptr(), offer);
        SSL_set_psk_find_session_callback(ssl.as_ptr(), find);
    }
    Ok(())
}

fn new_session(ssl: &SslRef, psk: &Psk, suite_name: &str) -> Result<SslSession> {
    // SAFETY: `ssl` is live, and owns its list of suites, which its context has set.
    let suites = unsafe { StackRef::<SslCipher>::from_ptr(SSL_get_ciphers(ssl.as_ptr())) };
    let suite = suites.iter().find(|suite| suite.name() == suite_name);
    let suite = suite.ok_or_else(|| Error::bad_request(format!("{suite_name} is not on offer")))?;
    let (raw, key) = (SSL_SESSION_new(), &psk.key.0);
    if raw.is_null() {
        return Err(ErrorStack::get().into());
    }
    // SAFETY: `ssl` is live. The session is new and ours. It copies the key, and suites are static.
    unsafe {
        let session = SslSession::from_ptr(raw);
        let protocol = match SSL_is_dtls(ssl.as_ptr()) {
            0 => Protocol::Tls,
            _ => Protocol::Dtls,
        };
        let is_set = SSL_SESSION_set1_master_key(raw, key.as_ptr(), key.len()) == 1
            && SSL_SESSION_set_cipher(raw, suite.as_ptr()) == 1
            && SSL_SESSION_set_protocol_version(raw, Version::Dtls13.code(protocol)) == 1;
        Ok(is_set.then_some(session).ok_or_else(ErrorStack::get)?)
    }
}

/// The key's identity, and a session for OpenSSL to release, or null.
///
/// A session expires after 304 s, and a pre-shared key never does, so each use gets a new one.
fn identity_and_session(ssl: &SslRef) -> (&str, *mut SSL_SESSION) {
    let (psk, suite_name) = ssl.ex_data(*SLOT).expect("set with the callback");
    let session = new_session(ssl, psk, suite_name).map(ManuallyDrop::new);
    (
        &psk.identity,
        session.map_or(ptr::null_mut(), |each| each.as_ptr()),
    )
}

unsafe extern "C" fn offer(
    ssl: *mut SSL,
    _hash: *const c_void,
    identity: *mut *const u8,
    length: *mut usize,
    session: *mut *mut SSL_SESSION,
) -> c_int {
    // SAFETY: OpenSSL passes the live connection, which keeps the identity, and places to write.
    unsafe {
        let (name, key) = identity_and_session(SslRef::from_ptr(ssl));
        (*identity, *length, *session) = (name.as_ptr(), name.len(), key);
        (!key.is_null()).into()
    }
}

unsafe extern "C" fn find(
    ssl: *mut SSL,
    identity: *const u8,
    length: usize,
    session: *mut *mut SSL_SESSION,
) -> c_int {
    // SAFETY: OpenSSL passes the live connection, `length` bytes (never 0) and a place to write.
    unsafe {
        let ssl = SslRef::from_ptr(ssl);
        let (Psk { identity: name, .. }, _) = ssl.ex_data(*SLOT).expect("set with the callback");
        *session = match slice::from_raw_parts(identity, length) == name.as_bytes() {
            true => identity_and_session(ssl).1,
            false => ptr::null_mut(),
        };
    }
    1
}
