//! The time as OpenSSL sees it.
//!
//! Its timers call `gettimeofday`, and its certificate and cookie checks call `time`. The linker
//! sends both here.

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::time::{Duration, SystemTime};

/// The start of the year 2500. OpenSSL's clock overflows in 2554.
pub const LAST_UNIX_TIME: u64 = 16_725_225_600;

thread_local! {
    static SINCE_EPOCH: Cell<Option<Duration>> = const { Cell::new(None) };
}

/// Runs `work` with the clock stopped at this time since 1970.
pub fn at<T>(since_epoch: Duration, work: impl FnOnce() -> T) -> T {
    let outer = SINCE_EPOCH.replace(Some(since_epoch));
    let result = work();
    SINCE_EPOCH.set(outer);
    result
}

fn now() -> Duration {
    let real = || SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    SINCE_EPOCH.get().unwrap_or_else(real)
}

#[cfg_attr(target_pointer_width = "64", unsafe(no_mangle))]
#[cfg_attr(
    target_pointer_width = "32",
    unsafe(export_name = "__wrap___gettimeofday_time64")
)]
extern "C" fn __wrap_gettimeofday(out: Option<&mut libc::timeval>, _zone: *mut c_void) -> c_int {
    if let Some(out) = out {
        let now = now();
        out.tv_sec = now.as_secs() as _;
        out.tv_usec = now.subsec_micros() as _;
    }
    0
}

#[cfg_attr(target_pointer_width = "64", unsafe(no_mangle))]
#[cfg_attr(target_pointer_width = "32", unsafe(export_name = "__wrap___time64"))]
extern "C" fn __wrap_time(out: Option<&mut libc::time_t>) -> libc::time_t {
    let seconds = now().as_secs() as _;
    if let Some(out) = out {
        *out = seconds;
    }
    seconds
}
