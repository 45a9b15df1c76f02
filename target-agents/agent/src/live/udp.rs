//! DTLS's socket.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::os::fd::AsFd;

use super::channel::{Arrival, Channel, Interest, READ_BYTES, unless_waiting};
use crate::bytes::Bytes;

pub struct Udp(UdpSocket);

impl Udp {
    /// Gives a socket that exchanges datagrams with `peer` alone, and its address.
    pub fn connect(peer: SocketAddr) -> io::Result<(Self, SocketAddr)> {
        let local: IpAddr = match peer.ip() {
            ip if ip.is_loopback() => ip,
            IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
            IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
        };
        let socket = UdpSocket::bind((local, 0))?;
        socket.connect(peer)?;
        let address = socket.local_addr()?;
        Ok((Self(socket), address))
    }
}

impl Channel for Udp {
    fn interest(&self) -> Option<Interest<'_>> {
        Some((self.0.as_fd(), libc::POLLIN))
    }

    fn start(&mut self) -> bool {
        true
    }

    fn receive(&mut self) -> io::Result<Option<Arrival>> {
        let mut buffer = [0; READ_BYTES];
        self.0.set_nonblocking(true)?;
        let outcome = self.0.recv(&mut buffer);
        self.0.set_nonblocking(false)?;
        Ok(unless_waiting(outcome)?.map(|length| Arrival::Bytes(buffer[..length].into())))
    }

    /// This blocks, so that a flight larger than the socket's buffer loses nothing.
    fn send(&mut self, pieces: Vec<Bytes>) -> io::Result<()> {
        let mut datagrams = pieces.iter();
        datagrams.try_for_each(|datagram| self.0.send(&datagram.0).map(drop))
    }
}
