//! Keeps liboqs and OpenSSL to the code that any x86-64 CPU runs, to show what the CPU's vector and
//! cryptographic instructions gain. Each library chooses once, so this holds for a whole process.

use std::ffi::{CStr, c_int};
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{env, io};

/// OpenSSL takes this variable's bits for the CPU's features, and reads it before `main`.
const OPENSSL_FEATURES: &str = "OPENSSL_ia32cap";
const NO_FEATURES: &str = "0";
/// From OpenSSL's `crypto.h`.
const OPENSSL_CPU_INFO: c_int = 9;

static ON: AtomicBool = AtomicBool::new(false);

/// Call it before any cryptography. It may start the program again, with the same arguments.
pub fn turn_on() -> io::Result<()> {
    if !cfg!(target_arch = "x86_64") {
        return Err(io::Error::other("--portable is for x86-64 alone"));
    }
    if env::var_os(OPENSSL_FEATURES).is_none_or(|features| features != NO_FEATURES) {
        return Err(Command::new(env::current_exe()?)
            .args(env::args_os().skip(1))
            .env(OPENSSL_FEATURES, NO_FEATURES)
            .exec());
    }
    ON.store(true, Ordering::Relaxed);
    Ok(())
}

pub fn is_on() -> bool {
    ON.load(Ordering::Relaxed)
}

/// OpenSSL's own words for the CPU's features that it uses.
pub fn openssl_cpu() -> String {
    // SAFETY: OpenSSL returns a C string that lasts as long as the process.
    let text = unsafe { CStr::from_ptr(openssl_sys::OpenSSL_version(OPENSSL_CPU_INFO)) };
    text.to_string_lossy().into()
}

#[cfg(target_arch = "x86_64")]
unsafe extern "C" {
    safe fn __real_OQS_CPU_has_extension(extension: c_int) -> c_int;
}

/// liboqs asks this before each choice of code: an algorithm's own, AES's and SHA-3's.
#[cfg(target_arch = "x86_64")]
#[unsafe(no_mangle)]
extern "C" fn __wrap_OQS_CPU_has_extension(extension: c_int) -> c_int {
    match is_on() {
        true => 0,
        false => __real_OQS_CPU_has_extension(extension),
    }
}
