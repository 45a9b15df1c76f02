//! What a live endpoint asks of its socket.

use std::ffi::c_short;
use std::io;
use std::os::fd::BorrowedFd;

use crate::bytes::Bytes;

/// The most that is read at once, which is more than any datagram.
pub const READ_BYTES: usize = 1 << 16;

/// A descriptor, and the events of poll(2) to wait for on it.
pub type Interest<'a> = (BorrowedFd<'a>, c_short);

pub enum Arrival {
    /// A client's connection is open, so it can send its hello.
    Connected,
    /// A datagram, or the next piece of the stream.
    Bytes(Vec<u8>),
    /// The connection is over, for this reason.
    Ended(String),
}

pub trait Channel {
    fn interest(&self) -> Option<Interest<'_>>;

    /// A client has been told to start. Says whether it can at once, or must await `Connected`.
    fn start(&mut self) -> bool;

    /// Never waits.
    fn receive(&mut self) -> io::Result<Option<Arrival>>;

    /// Takes all that one step has written.
    fn send(&mut self, pieces: Vec<Bytes>) -> io::Result<()>;
}

/// Gives None in place of the error that a call would have had to wait.
pub fn unless_waiting<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(error) if error.kind() == io::ErrorKind::WouldBlock => Ok(None),
        outcome => outcome.map(Some),
    }
}
