//! All of the agent's randomness: one ChaCha20 stream, which a seed can fix.
//!
//! It replaces OpenSSL's own generators, which reseed themselves and keep state of their own.

use std::cell::RefCell;
use std::ffi::{c_int, c_void};
use std::sync::Once;
use std::{ptr, slice};

use openssl::sha::sha256;
use rand_chacha::ChaCha20Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};

use crate::error::{Result, require};

thread_local! {
    static STREAM: RefCell<ChaCha20Rng> = RefCell::new(ChaCha20Rng::from_os_rng());
}

/// `RAND_METHOD` of OpenSSL's `rand.h`.
#[repr(C)]
struct Method {
    seed: Option<extern "C" fn(*const c_void, c_int) -> c_int>,
    bytes: unsafe extern "C" fn(*mut u8, c_int) -> c_int,
    cleanup: Option<extern "C" fn()>,
    add: Option<extern "C" fn(*const c_void, c_int, f64) -> c_int>,
    pseudorand: unsafe extern "C" fn(*mut u8, c_int) -> c_int,
    status: extern "C" fn() -> c_int,
}

static METHOD: Method = Method {
    seed: None,
    bytes: fill,
    cleanup: None,
    add: None,
    pseudorand: fill,
    status: ready,
};

unsafe extern "C" {
    safe fn RAND_set_rand_method(method: &'static Method) -> c_int;
}

/// Makes OpenSSL draw from the stream.
pub fn install() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| assert_eq!(RAND_set_rand_method(&METHOD), 1));
}

/// Restarts the stream from a seed in hexadecimal, or else from the operating system's generator.
pub fn reseed(seed: Option<&str>) -> Result<()> {
    let stream = match seed {
        Some(seed) => {
            let is_hex = !seed.is_empty() && seed.bytes().all(|digit| digit.is_ascii_hexdigit());
            require!(is_hex, "a seed is a string of hexadecimal digits");
            ChaCha20Rng::from_seed(sha256(seed.to_ascii_lowercase().as_bytes()))
        }
        None => ChaCha20Rng::from_os_rng(),
    };
    STREAM.set(stream);
    Ok(())
}

/// Draws a seed for `reseed` from the stream.
pub fn draw_seed() -> String {
    let words = STREAM.with_borrow_mut(|stream| [(); 4].map(|()| stream.next_u64()));
    words.map(|word| format!("{word:016x}")).concat()
}

/// Runs `work` on a stream of its own, so that a seeded run is the same with or without it.
pub fn aside<T>(work: impl FnOnce() -> T) -> T {
    let kept = STREAM.replace(ChaCha20Rng::from_os_rng());
    let result = work();
    STREAM.set(kept);
    result
}

/// Runs `work`, and if it fails leaves the stream as though it had not run.
pub fn undone_on_failure<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    let before = STREAM.with_borrow(ChaCha20Rng::clone);
    work().inspect_err(|_| STREAM.set(before))
}

unsafe extern "C" fn fill(buffer: *mut u8, length: c_int) -> c_int {
    if let Ok(length @ 1..) = usize::try_from(length) {
        // SAFETY: OpenSSL passes `length` writable bytes, which are initialised before the borrow.
        let buffer = unsafe {
            ptr::write_bytes(buffer, 0, length);
            slice::from_raw_parts_mut(buffer, length)
        };
        STREAM.with_borrow_mut(|stream| stream.fill_bytes(buffer));
    }
    c_int::from(length >= 0)
}

extern "C" fn ready() -> c_int {
    1
}
