//! Joins one endpoint to a socket and the clock, and keeps what happens until the rig asks.

use std::time::{Duration, Instant};
use std::{io, mem};

use openssl::error::ErrorStack;
use serde::{Deserialize, Serialize};

use super::channel::{Arrival, Channel, Interest};
use crate::bytes::Bytes;
use crate::dtls_version::Protocol;
use crate::endpoint::{Endpoint, Input, KeyUpdate, Output};
use crate::error::{Error, Result};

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
    /// Has a TLS endpoint report its stack's peak, which no other of its steps waits for.
    #[serde(default)]
    weigh: bool,
}

#[derive(Serialize)]
pub struct Report {
    now_us: u64,
    /// How many have been read from the socket so far.
    datagrams_in: u64,
    /// What has been read from the socket so far, and what has been sent.
    bytes_in: u64,
    bytes_out: u64,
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
    channel: Box<dyn Channel>,
    origin: Instant,
    deadline_us: Option<u64>,
    datagrams_in: u64,
    bytes_in: u64,
    bytes_out: u64,
    steps: Vec<Step>,
    /// Why it has stopped. Every later poll is answered with this.
    failure: Option<String>,
}

impl LiveEndpoint {
    pub fn new(endpoint: Endpoint, channel: Box<dyn Channel>) -> Self {
        Self {
            endpoint,
            channel,
            origin: Instant::now(),
            deadline_us: None,
            datagrams_in: 0,
            bytes_in: 0,
            bytes_out: 0,
            steps: Vec::new(),
            failure: None,
        }
    }

    pub fn endpoint(&self) -> &Endpoint {
        &self.endpoint
    }

    pub fn interest(&self) -> Option<Interest<'_>> {
        self.channel.interest()
    }

    pub fn is_running(&self) -> bool {
        self.failure.is_none()
    }

    /// The time until the retransmission timer expires, if it is running.
    pub fn time_left(&self) -> Option<Duration> {
        let left_us = self.deadline_us?.saturating_sub(self.now_us());
        Some(Duration::from_micros(left_us))
    }

    /// Takes in what has arrived, and then runs the timer if it is due.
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
        let starts_now = request.start && self.channel.start();
        if starts_now || request.update_keys.is_some() || request.send.is_some() {
            self.step(Input {
                update_keys: request.update_keys,
                send: request.send.map(|bytes| bytes.0),
                ..Input::default()
            })?;
        }
        if request.weigh {
            self.take_step(Input::default())?;
        }
        if request.shut_down {
            self.endpoint.shut_down();
            self.step(Input::default())?;
        }
        Ok(Report {
            now_us: self.now_us(),
            datagrams_in: self.datagrams_in,
            bytes_in: self.bytes_in,
            bytes_out: self.bytes_out,
            steps: mem::take(&mut self.steps),
        })
    }

    fn try_catch_up(&mut self) -> Result<()> {
        while let Some(arrival) = self.channel.receive().map_err(socket_failed)? {
            let mut input = Input::default();
            match arrival {
                Arrival::Connected => {}
                Arrival::Bytes(bytes) => {
                    self.datagrams_in += 1;
                    self.bytes_in += bytes.len() as u64;
                    input.datagram = Some(bytes);
                }
                Arrival::Ended(reason) => input.cut_off = Some(reason),
            }
            self.step(input)?;
        }
        if self.time_left() == Some(Duration::ZERO) {
            self.step(Input::default())?;
        }
        Ok(())
    }

    fn step(&mut self, input: Input) -> Result<()> {
        let in_haste = self.endpoint.protocol() == Protocol::Tls;
        self.take_step(Input { in_haste, ..input })
    }

    fn take_step(&mut self, input: Input) -> Result<()> {
        let (sent_message, now_us) = (input.send.is_some(), self.now_us());
        let outcome = self.endpoint.step(Input { now_us, ..input });
        // Left on OpenSSL's queue, a harmless error would be blamed for the next failure.
        drop(ErrorStack::get());
        let mut output = outcome?;
        let at_us = self.now_us();
        self.deadline_us = output.deadline_us;
        let datagrams_sent = output.datagrams.len();
        let sent = mem::take(&mut output.datagrams);
        self.bytes_out += sent.iter().map(|each| each.0.len() as u64).sum::<u64>();
        self.channel.send(sent).map_err(socket_failed)?;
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
    Error::Internal(format!("the endpoint's socket failed: {error}"))
}
