//! The provider as OpenSSL sees it: tables of C entry points over [`crate::keys`].
//!
//! An entry point's arguments are typed as references and boxes where OpenSSL's manual promises
//! a live object that this provider made. Nothing but OpenSSL calls them.

mod abi;
mod capabilities;
mod decoder;
mod encoder;
mod kem;
mod key_management;
mod offers;
mod operation;
pub mod params;
mod signature;
mod stream;

use std::ffi::{c_char, c_int, c_void};
use std::sync::OnceLock;
use std::{mem, ptr};

use openssl::nid::Nid;
use openssl::provider::Provider;
use openssl_sys::OSSL_LIB_CTX;

use self::abi::{Dispatch, dispatch_table};
use crate::Result;
use crate::algorithms::{self, Algorithm};
use crate::evp::check;

const QUERY_OPERATION: c_int = 1027;
const GET_CAPABILITIES: c_int = 1030;

type Start = unsafe extern "C" fn(
    *const c_void,
    *const Dispatch,
    &mut *const Dispatch,
    &mut *mut c_void,
) -> c_int;

unsafe extern "C" {
    fn OSSL_PROVIDER_add_builtin(
        library: *mut OSSL_LIB_CTX,
        name: *const c_char,
        start: Start,
    ) -> c_int;
    fn EVP_set_default_properties(library: *mut OSSL_LIB_CTX, query: *const c_char) -> c_int;
    fn OBJ_add_sigid(signature: c_int, digest: c_int, key: c_int) -> c_int;
}

/// Loads this provider and OpenSSL's own into the default library context, for good.
///
/// It sets that context's default property query, so that this provider's ML-KEM is preferred.
/// libssl adds every provider's signature schemes to its default list, which lengthens a hello:
/// set the list on each connection. Calling this again does nothing.
pub fn load() -> Result<()> {
    static OUTCOME: OnceLock<Result<()>> = OnceLock::new();
    OUTCOME.get_or_init(load_once).clone()
}

fn load_once() -> Result<()> {
    mem::forget(Provider::load(None, "default")?);
    aerorig_liboqs::random::use_openssl();
    // This also fills in the table, which asks OpenSSL for sizes and so can't wait until OpenSSL
    // asks for the table.
    for (_, algorithm) in provided() {
        register_oid(algorithm)?;
    }
    // SAFETY: the name is a C string, and `start` has the signature of `OSSL_provider_init_fn`.
    check(unsafe { OSSL_PROVIDER_add_builtin(ptr::null_mut(), c"aerorig".as_ptr(), start) })?;
    mem::forget(Provider::load(None, "aerorig")?);
    // SAFETY: the query is a C string.
    check(unsafe { EVP_set_default_properties(ptr::null_mut(), c"?provider=aerorig".as_ptr()) })
}

/// The algorithms that this provider runs, each with its line of the table.
fn provided() -> impl Iterator<Item = (usize, &'static Algorithm)> {
    let rows = algorithms::all().iter().enumerate();
    rows.filter(|(_, algorithm)| {
        algorithm.definition.is_provided() && algorithm.unavailable.is_none()
    })
}

/// Tells X.509 that one OID names both the key and its signature, which has no separate hash.
fn register_oid(algorithm: &Algorithm) -> Result<()> {
    let Some(oid) = algorithm.oid else {
        return Ok(());
    };
    let nid = Nid::create(oid, &algorithm.tls_name, &algorithm.tls_name)?.as_raw();
    let mut signatures = vec![nid];
    for oid in algorithm.definition.former_oids {
        signatures.push(Nid::create(oid, oid, oid)?.as_raw());
    }
    signatures.into_iter().try_for_each(|signature| {
        // SAFETY: it takes only numbers.
        check(unsafe { OBJ_add_sigid(signature, Nid::UNDEF.as_raw(), nid) })
    })
}

unsafe extern "C" fn start(
    _handle: *const c_void,
    core: *const Dispatch,
    functions: &mut *const Dispatch,
    context: &mut *mut c_void,
) -> c_int {
    const FUNCTIONS: &[Dispatch] = dispatch_table![
        QUERY_OPERATION => offers::query,
        GET_CAPABILITIES => capabilities::get,
    ];
    // SAFETY: OpenSSL passes its own table.
    unsafe { stream::connect(core) };
    *functions = FUNCTIONS.as_ptr();
    *context = ptr::null_mut();
    1
}
