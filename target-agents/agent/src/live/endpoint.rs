//! Joins one endpoint to a socket and the clock, and keeps what happens until the rig asks.

use std::io::{self, ErrorKind};
use std::mem;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::time::{Duration, Instant};

use openssl::error::ErrorStack;
use serde::{Deserialize, Serialize};

use crate::bytes::Bytes;
use crate::endpoint::{Endpoint, Input, KeyUpdate, Output};
use crate::error::{Error, Result};

const LARGEST_DATAGRAM_BYTES: usize = 1 << 16;

/// The fields of the `poll` command.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Poll {
    pub endpoint: String,
    /// Has a client send its hello.
    #[serde(default)]
    start: bool,
    update_keys: Option<KeyUpdate>,
    send: Option<Bytes>,
    /// Sends close_notify.
    #[serde(default)]
    shut_down: bool,
}

#[derive(Serialize)]
pub struct Report {
    now_us: u64,
    /// How many have been read from the socket so far.
    datagrams_in: u64,
    /// Since the last report.
    steps: Vec<Step>,
}

#[derive(Serialize)]
struct Step {
    /// When its work was done.
    at_us: u64,
    sent_message: bool,
    datagrams_sent: usize,
    /// Its datagrams have gone to the socket, and are left out.
    #[serde(flatten)]
    output: Output,
}

pub struct LiveEndpoint {
    endpoint: Endpoint,
    socket: UdpSocket,
    origin: Instant,
    deadline_us: Option<u64>,
    datagrams_in: u64,
    steps: Vec<Step>,
    /// Why it has stopped. Every later poll is answered with this.
    failure: Option<String>,
}

impl LiveEndpoint {
    /// Gives a socket that exchanges datagrams with `peer` alone.
    pub fn connect(peer: SocketAddr) -> io::Result<UdpSocket> {
        let local: IpAddr = match peer.ip() {
            ip if ip.is_loopback() => ip,
            IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
            IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
        };
        let socket = UdpSocket::bind((local, 0))?;
        socket.connect(peer)?;
        Ok(socket)
    }

    pub fn new(endpoint: Endpoint, socket: UdpSocket) -> Self {
        Self {
            endpoint,
            socket,
            origin: Instant::now(),
            deadline_us: None,
            datagrams_in: 0,
            steps: Vec::new(),
            failure: None,
        }
    }

    pub fn endpoint(&self) -> &Endpoint {
        &self.endpoint
    }

    pub fn socket(&self) -> &UdpSocket {
        &self.socket
    }

    pub fn is_running(&self) -> bool {
        self.failure.is_none()
    }

    /// The time until the retransmission timer expires, if it is running.
    pub fn time_left(&self) -> Option<Duration> {
        let left_us = self.deadline_us?.saturating_sub(self.now_us());
        Some(Duration::from_micros(left_us))
    }

    /// Takes in the datagrams that have arrived, and then runs the timer if it is due.
    pub fn catch_up(&mut self) {
        if self.is_running()
            && let Err(error) = self.try_catch_up()
        {
            let (Error::BadRequest(reason) | Error::Unsupported(reason) | Error::Internal(reason)) =
                error;
            self.failure = Some(reason);
        }
    }

    pub fn poll(&mut self, request: Poll) -> Result<Report> {
        self.catch_up();
        if let Some(reason) = &self.failure {
            return Err(Error::Internal(reason.clone()));
        }
        if request.start || request.update_keys.is_some() || request.send.is_some() {
            self.step(Input {
                update_keys: request.update_keys,
                send: request.send.map(|bytes| bytes.0),
                ..Input::default()
            })?;
        }
        if request.shut_down {
            self.endpoint.shut_down();
            self.step(Input::default())?;
        }
        Ok(Report {
            now_us: self.now_us(),
            datagrams_in: self.datagrams_in,
            steps: mem::take(&mut self.steps),
        })
    }

    fn try_catch_up(&mut self) -> Result<()> {
        while let Some(datagram) = self.receive().map_err(socket_failed)? {
            self.datagrams_in += 1;
            self.step(Input {
                datagram: Some(datagram),
                ..Input::default()
            })?;
        }
        if self.time_left() == Some(Duration::ZERO) {
            self.step(Input::default())?;
        }
        Ok(())
    }

    /// Sending blocks, so that a flight larger than the socket's buffer loses nothing.
    fn receive(&self) -> io::Result<Option<Vec<u8>>> {
        let mut buffer = [0; LARGEST_DATAGRAM_BYTES];
        self.socket.set_nonblocking(true)?;
        let outcome = self.socket.recv(&mut buffer);
        self.socket.set_nonblocking(false)?;
        match outcome {
            Ok(length) => Ok(Some(buffer[..length].into())),
            Err(error) if error.kind() == ErrorKind::WouldBlock => Ok(None),
            Err(error) => Err(error),
        }
    }

    fn step(&mut self, input: Input) -> Result<()> {
        let (sent_message, now_us) = (input.send.is_some(), self.now_us());
        let outcome = self.endpoint.step(Input { now_us, ..input });
        // Left on OpenSSL's queue, a harmless error would be blamed for the next failure.
        drop(ErrorStack::get());
        let mut output = outcome?;
        let at_us = self.now_us();
        self.deadline_us = output.deadline_us;
        let datagrams_sent = output.datagrams.len();
        for datagram in mem::take(&mut output.datagrams) {
            self.socket.send(&datagram.0).map_err(socket_failed)?;
        }
        self.steps.push(Step {
            at_us,
            sent_message,
            datagrams_sent,
            output,
        });
        Ok(())
    }

    fn now_us(&self) -> u64 {
        self.origin.elapsed().as_micros() as u64
    }
}

fn socket_failed(error: io::Error) -> Error {
    Error::Internal(format!("the endpoint's UDP socket failed: {error}"))
}
