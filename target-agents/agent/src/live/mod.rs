//! Live mode: endpoints with a socket and a clock of their own.
//!
//! They run on the thread that answers requests, whenever it waits for one. That keeps them on
//! the thread's random stream and CPU clock.

mod channel;
mod endpoint;
mod handover;
mod tcp;
mod udp;

use std::collections::HashMap;
use std::io;
use std::os::fd::{AsRawFd, BorrowedFd};
use std::time::Duration;

pub use self::channel::Channel;
use self::channel::Interest;
pub use self::endpoint::{LiveEndpoint, Poll};
pub use self::tcp::Tcp;
pub use self::udp::Udp;

pub type LiveEndpoints = HashMap<String, LiveEndpoint>;

/// Serves the endpoints' sockets and timers until `input` can be read.
pub fn serve_until_readable(endpoints: &mut LiveEndpoints, input: BorrowedFd) -> io::Result<()> {
    loop {
        endpoints.values_mut().for_each(LiveEndpoint::catch_up);
        let running = || endpoints.values().filter(|each| each.is_running());
        let sockets = running().filter_map(LiveEndpoint::interest);
        let timeout = running().filter_map(LiveEndpoint::time_left).min();
        if first_is_readable([(input, libc::POLLIN)].into_iter().chain(sockets), timeout)? {
            return Ok(());
        }
    }
}

/// Waits until any of the sources is ready or has ended, or until the time has passed.
fn first_is_readable<'a>(
    sources: impl Iterator<Item = Interest<'a>>,
    timeout: Option<Duration>,
) -> io::Result<bool> {
    let watch = |(source, events): Interest| libc::pollfd {
        fd: source.as_raw_fd(),
        events,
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
