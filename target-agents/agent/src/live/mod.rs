//! Live mode: endpoints with a UDP socket and a clock of their own.
//!
//! They run on the thread that answers requests, whenever it waits for one. That keeps them on
//! the thread's random stream and CPU clock.

mod endpoint;

use std::collections::HashMap;
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::time::Duration;

pub use self::endpoint::{LiveEndpoint, Poll};

pub type LiveEndpoints = HashMap<String, LiveEndpoint>;

/// Serves the endpoints' sockets and timers until `input` can be read.
pub fn serve_until_readable(endpoints: &mut LiveEndpoints, input: BorrowedFd) -> io::Result<()> {
    loop {
        endpoints.values_mut().for_each(LiveEndpoint::catch_up);
        let running = || endpoints.values().filter(|each| each.is_running());
        let sockets = running().map(|each| each.socket().as_fd());
        let timeout = running().filter_map(LiveEndpoint::time_left).min();
        if first_is_readable([input].into_iter().chain(sockets), timeout)? {
            return Ok(());
        }
    }
}

/// Waits until any of the sources can be read or has ended, or until the time has passed.
fn first_is_readable<'a>(
    sources: impl Iterator<Item = BorrowedFd<'a>>,
    timeout: Option<Duration>,
) -> io::Result<bool> {
    let watch = |source: BorrowedFd| libc::pollfd {
        fd: source.as_raw_fd(),
        events: libc::POLLIN,
        revents: 0,
    };
    let mut watched: Vec<_> = sources.map(watch).collect();
    let timeout_ms = timeout.map_or(-1, |time| {
        time.as_micros()
            .div_ceil(1000)
            .try_into()
            .unwrap_or(i32::MAX)
    });
    // SAFETY: the pointer and the count describe `watched`, whose descriptors are borrowed.
    if unsafe { libc::poll(watched.as_mut_ptr(), watched.len() as _, timeout_ms) } < 0 {
        let error = io::Error::last_os_error();
        if error.kind() != io::ErrorKind::Interrupted {
            return Err(error);
        }
    }
    Ok(watched[0].revents != 0)
}
