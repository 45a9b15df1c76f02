//! A queuing port: a socket that keeps each message whole, and tells when its peer has gone.

use std::io::{self, IoSlice, Read, Write};
use std::net::Shutdown;
use std::os::fd::{AsFd, AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::process::Stdio;
use std::time::{Duration, Instant};

/// `UnixStream`'s calls suit a `SOCK_SEQPACKET` socket too, for which `std` has no type.
#[derive(Debug)]
pub struct Port(UnixStream);

#[derive(Debug, PartialEq, Eq)]
pub enum Received<'a> {
    /// Cut to the buffer's length. The rest of a longer message is gone.
    Message(&'a [u8]),
    Closed,
}

impl Port {
    /// Returns a port, and its other end to give to a child process.
    pub fn pair() -> io::Result<(Self, Stdio)> {
        let (near, far) = socket_pair()?;
        Ok((Self(near.into()), far.into()))
    }

    /// The port that a process was given as this standard stream.
    pub fn inherited(stream: impl AsFd) -> io::Result<Self> {
        let socket = UnixStream::from(stream.as_fd().try_clone_to_owned()?);
        socket
            .take_error()
            .map_err(|_| io::Error::other("this program is started by aerorig-supervisor"))?;
        Ok(Self(socket))
    }

    /// Sends one message, made of two parts.
    pub fn send(&self, head: &[u8], rest: &[u8]) -> io::Result<()> {
        let parts = [IoSlice::new(head), IoSlice::new(rest)];
        (&self.0).write_vectored(&parts).map(drop)
    }

    pub fn receive<'a>(&self, buffer: &'a mut [u8]) -> io::Result<Received<'a>> {
        let outcome = match (&self.0).read(buffer) {
            // The peer left something unread. That is told once, and ahead of its last words.
            Err(error) if error.kind() == io::ErrorKind::ConnectionReset => (&self.0).read(buffer),
            outcome => outcome,
        };
        match outcome? {
            // An empty message reads like the end, so the socket is asked which it was.
            0 if poll(&[self], libc::POLLRDHUP, Duration::ZERO)?.is_some() => Ok(Received::Closed),
            length => Ok(Received::Message(&buffer[..length])),
        }
    }

    /// Tells the peer that nothing more will come. It can still answer.
    pub fn finish(&self) -> io::Result<()> {
        self.0.shutdown(Shutdown::Write)
    }

    /// Returns the index of a port that has a message or is closed, unless the deadline is first.
    pub fn first_ready(ports: &[&Self], deadline: Instant) -> io::Result<Option<usize>> {
        let patience = deadline.saturating_duration_since(Instant::now());
        poll(ports, libc::POLLIN, patience)
    }
}

fn socket_pair() -> io::Result<(OwnedFd, OwnedFd)> {
    let (mut ends, kind) = ([0; 2], libc::SOCK_SEQPACKET | libc::SOCK_CLOEXEC);
    // SAFETY: the call writes two descriptors, which nothing else owns.
    unsafe {
        if libc::socketpair(libc::AF_UNIX, kind, 0, ends.as_mut_ptr()) != 0 {
            return Err(io::Error::last_os_error());
        }
        Ok((OwnedFd::from_raw_fd(ends[0]), OwnedFd::from_raw_fd(ends[1])))
    }
}

fn poll(ports: &[&Port], events: i16, patience: Duration) -> io::Result<Option<usize>> {
    let watch = |port: &&Port| libc::pollfd {
        fd: port.0.as_raw_fd(),
        events,
        revents: 0,
    };
    let mut watched: Vec<_> = ports.iter().map(watch).collect();
    let milliseconds = patience.as_millis().try_into().unwrap_or(i32::MAX);
    // SAFETY: the pointer and the count are those of `watched`.
    if unsafe { libc::poll(watched.as_mut_ptr(), watched.len() as _, milliseconds) } < 0 {
        return Err(io::Error::last_os_error());
    }
    Ok(watched.iter().position(|each| each.revents != 0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn empty_and_oversized_messages_leave_the_port_in_step() {
        let (near, far) = socket_pair().unwrap();
        let (near, far) = (Port(near.into()), Port(far.into()));
        let buffer = &mut [0; 4];
        // SAFETY: no byte is read. An empty `writev` would send nothing at all.
        unsafe { libc::send(near.0.as_raw_fd(), buffer.as_ptr().cast(), 0, 0) };
        near.send(b"too", b" long").unwrap();
        near.send(b"o", b"k").unwrap();
        for expected in [&b""[..], b"too ", b"ok"] {
            assert_eq!(far.receive(buffer).unwrap(), Received::Message(expected));
        }
        near.finish().unwrap();
        assert_eq!(far.receive(buffer).unwrap(), Received::Closed);
    }

    #[test]
    fn the_last_words_of_a_peer_that_left_a_message_unread_are_heard() {
        let (near, far) = socket_pair().unwrap();
        let (near, far) = (Port(near.into()), Port(far.into()));
        let buffer = &mut [0; 4];
        near.send(b"call", b"").unwrap();
        far.send(b"bye", b"").unwrap();
        drop(far);
        assert_eq!(near.receive(buffer).unwrap(), Received::Message(b"bye"));
        assert_eq!(near.receive(buffer).unwrap(), Received::Closed);
    }
}
