//! TLS's socket. Nothing here waits, since a flight can take minutes to leave on a slow link.

use std::io::{self, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::os::fd::AsFd;
use std::time::Duration;

use super::channel::{Arrival, Channel, Interest, READ_BYTES, unless_waiting};
use super::handover::Handover;
use crate::bytes::Bytes;
use crate::endpoint::Role;

const CONNECT_LIMIT: Duration = Duration::from_secs(10);

enum Socket {
    Awaited(Handover),
    Listening(TcpListener),
    Stream(TcpStream),
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    /// A client that has not been told to start.
    Idle,
    Connecting,
    Open,
    Ended,
}

pub struct Tcp {
    socket: Socket,
    role: Role,
    phase: Phase,
    /// What the kernel has not yet taken.
    unsent: Vec<u8>,
}

impl Tcp {
    /// Connects to `peer` now, in either role, and gives the address of this end.
    pub fn connect(peer: SocketAddr, role: Role) -> io::Result<(Self, SocketAddr)> {
        let stream = TcpStream::connect_timeout(&peer, CONNECT_LIMIT)?;
        let address = stream.local_addr()?;
        Ok((Self::new(prepared(stream)?, role), address))
    }

    /// A server is handed a socket that listens. A client is handed one that its sender, who
    /// keeps a copy, begins to connect just before `start`.
    pub fn awaited(name: &str, role: Role) -> io::Result<Self> {
        Ok(Self::new(Socket::Awaited(Handover::listen(name)?), role))
    }

    fn new(socket: Socket, role: Role) -> Self {
        let phase = match role {
            Role::Client => Phase::Idle,
            Role::Server => Phase::Open,
        };
        Self {
            socket,
            role,
            phase,
            unsent: Vec::new(),
        }
    }

    /// Goes on toward having a stream, as far as it can without waiting.
    fn acquire(&mut self) -> io::Result<()> {
        if let Socket::Awaited(handover) = &self.socket
            && let Some(descriptor) = unless_waiting(handover.take())?
        {
            self.socket = match self.role {
                Role::Client => prepared(descriptor.into())?,
                Role::Server => {
                    let listener = TcpListener::from(descriptor);
                    listener.set_nonblocking(true)?;
                    Socket::Listening(listener)
                }
            };
        }
        if let Socket::Listening(listener) = &self.socket
            && let Some((stream, _)) = unless_waiting(listener.accept())?
        {
            self.socket = prepared(stream)?;
        }
        Ok(())
    }

    /// An error here is the connection's, and not the agent's.
    fn exchange(&mut self) -> io::Result<Option<Arrival>> {
        let Socket::Stream(stream) = &mut self.socket else {
            return Ok(None);
        };
        match self.phase {
            Phase::Idle | Phase::Ended => Ok(None),
            Phase::Connecting => match stream.take_error()? {
                Some(error) => Err(error),
                None if stream.peer_addr().is_err() => Ok(None),
                None => {
                    self.phase = Phase::Open;
                    Ok(Some(Arrival::Connected))
                }
            },
            Phase::Open => {
                let mut buffer = [0; READ_BYTES];
                // Reading comes first: a peer that has hung up may have left an alert.
                match unless_waiting(stream.read(&mut buffer))? {
                    Some(0) => Err(io::Error::other("the peer closed it")),
                    Some(length) => Ok(Some(Arrival::Bytes(buffer[..length].into()))),
                    None => self.flush().map(|()| None),
                }
            }
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        if let Socket::Stream(stream) = &mut self.socket
            && !self.unsent.is_empty()
            && let Some(length) = unless_waiting(stream.write(&self.unsent))?
        {
            self.unsent.drain(..length);
        }
        Ok(())
    }
}

/// A flight is written whole, so Nagle's algorithm could only delay its end.
fn prepared(stream: TcpStream) -> io::Result<Socket> {
    stream.set_nodelay(true)?;
    stream.set_nonblocking(true)?;
    Ok(Socket::Stream(stream))
}

impl Channel for Tcp {
    fn interest(&self) -> Option<Interest<'_>> {
        let events = match self.phase {
            Phase::Idle | Phase::Ended => return None,
            Phase::Connecting => libc::POLLOUT,
            Phase::Open if self.unsent.is_empty() => libc::POLLIN,
            Phase::Open => libc::POLLIN | libc::POLLOUT,
        };
        Some(match &self.socket {
            Socket::Awaited(handover) => (handover.as_fd(), libc::POLLIN),
            Socket::Listening(listener) => (listener.as_fd(), libc::POLLIN),
            Socket::Stream(stream) => (stream.as_fd(), events),
        })
    }

    fn start(&mut self) -> bool {
        if self.phase == Phase::Idle {
            self.phase = Phase::Connecting;
        }
        false
    }

    fn receive(&mut self) -> io::Result<Option<Arrival>> {
        self.acquire()?;
        Ok(self.exchange().unwrap_or_else(|error| {
            self.phase = Phase::Ended;
            Some(Arrival::Ended(format!("the TCP connection ended: {error}")))
        }))
    }

    fn send(&mut self, pieces: Vec<Bytes>) -> io::Result<()> {
        self.unsent.extend(pieces.into_iter().flat_map(|it| it.0));
        // If this fails, the next `receive` meets the failure too, after any last bytes.
        let _ = self.flush();
        Ok(())
    }
}
