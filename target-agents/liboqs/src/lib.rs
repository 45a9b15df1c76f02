//! Safe bindings to the few liboqs functions that the agents use.
//!
//! liboqs trusts its caller with every length but a signature's, so they are all checked here.

#[cfg(target_pointer_width = "32")]
mod atomics;
mod kem;
pub mod random;
mod signature;

use std::ffi::{CStr, c_char, c_int};
use std::fmt;

// liboqs calls libcrypto, which this links.
use openssl_sys as _;
use zeroize::Zeroizing;

pub use kem::Kem;
pub use signature::Signer;

/// The stack that a thread needs in order to run any algorithm. Classic McEliece's key generation
/// keeps its matrix there, which takes over a megabyte, and C code doesn't probe its frames.
pub const STACK_BYTES: usize = 8 << 20;

/// Bytes that are wiped when they are dropped.
pub type Secret = Zeroizing<Vec<u8>>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Error {
    /// This input doesn't have the algorithm's length.
    Length(&'static str),
    /// liboqs refused this operation.
    Failed(&'static str),
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Length(input) => write!(formatter, "the {input} has the wrong length"),
            Self::Failed(operation) => write!(formatter, "{operation} failed in liboqs"),
        }
    }
}

impl std::error::Error for Error {}

pub struct KeyPair {
    pub public: Vec<u8>,
    pub secret: Secret,
}

unsafe extern "C" {
    safe fn OQS_init();
    safe fn OQS_version() -> *const c_char;
}

/// The version of the library that is linked, such as `0.13.0`.
pub fn version() -> &'static str {
    // SAFETY: liboqs returns a string literal.
    let version = unsafe { CStr::from_ptr(OQS_version()) };
    version.to_str().expect("liboqs's version is ASCII")
}

/// Has liboqs look at the CPU. Left to the first operation, that would race between threads.
fn init() {
    static ONCE: std::sync::Once = std::sync::Once::new();
    ONCE.call_once(|| OQS_init());
}

fn check_status(status: c_int, operation: &'static str) -> Result<(), Error> {
    const OQS_SUCCESS: c_int = 0;
    (status == OQS_SUCCESS)
        .then_some(())
        .ok_or(Error::Failed(operation))
}

fn check_length(bytes: &[u8], expected: usize, input: &'static str) -> Result<(), Error> {
    (bytes.len() == expected)
        .then_some(())
        .ok_or(Error::Length(input))
}

/// liboqs's published known answers for KEMs, as the JSON that its source holds.
pub const KEM_KNOWN_ANSWERS: &str = include_str!(concat!(env!("LIBOQS_DIR"), "/kem-kats.json"));

/// The same for signatures.
pub const SIGNATURE_KNOWN_ANSWERS: &str =
    include_str!(concat!(env!("LIBOQS_DIR"), "/sig-kats.json"));
