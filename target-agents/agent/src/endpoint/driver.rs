//! Drives a connection through its handshake and its data, and tracks the state that it reaches.

use std::time::Duration;

use serde::Serialize;

use super::connection::{Connection, Stop};
use super::context::LARGEST_RECORD_BYTES;
use super::outbox::{Outbox, Outgoing};
use crate::bytes::Bytes;
use crate::dtls_version::Version;
use crate::error::{Result, require};
use crate::meter::uncounted;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Handshaking,
    Established,
    Failed,
    Closed,
}

pub struct Driver {
    pub connection: Connection,
    dtls: Version,
    pub outbox: Outbox,
    pub state: State,
    /// Why the state is `Failed`.
    pub error: Option<String>,
    /// Whether the retransmission timer has run out since the last step's output.
    pub timer_expired: bool,
    /// The application data that has arrived since the last step's output.
    pub received: Vec<Bytes>,
    /// Kept here so that it counts as neither OpenSSL's heap nor its stack.
    read_buffer: Vec<u8>,
}

impl Driver {
    pub fn new(connection: Connection, dtls: Version) -> Self {
        Self {
            connection,
            dtls,
            outbox: Outbox::default(),
            state: State::Handshaking,
            error: None,
            timer_expired: false,
            received: Vec::new(),
            read_buffer: vec![0; LARGEST_RECORD_BYTES + 1],
        }
    }

    pub fn is_alive(&self) -> bool {
        matches!(self.state, State::Handshaking | State::Established)
    }

    /// Runs a timer that is due, the handshake and then reading, until another datagram is needed.
    pub fn advance(&mut self) {
        let outcome = self.run_until_blocked();
        self.update_state(outcome);
    }

    fn run_until_blocked(&mut self) -> Result<(), Stop> {
        if self.connection.time_left() == Some(Duration::ZERO) {
            self.timer_expired = true;
            self.connection.handle_timeout()?;
        }
        if self.state == State::Handshaking {
            self.connection.handshake()?;
            self.state = State::Established;
        }
        // Reading also answers the peer's resent flights, and takes in tickets and ACKs.
        loop {
            let length = self.connection.read(&mut self.read_buffer)?;
            uncounted(|| self.received.push(Bytes(self.read_buffer[..length].into())));
        }
    }

    /// Refuses a message that can't be sent in this state, or that doesn't fit a datagram.
    pub fn check(&self, message: &Outgoing) -> Result<()> {
        let Outgoing::Data(data) = message else {
            require!(
                self.dtls == Version::Dtls13 && self.state == State::Established,
                "only an established DTLS 1.3 endpoint can update its keys"
            );
            return Ok(());
        };
        require!(
            self.state == State::Established,
            "application data can't be sent before the handshake is established"
        );
        let most = self.connection.data_mtu().min(LARGEST_RECORD_BYTES);
        require!(
            (1..=most).contains(&data.len()),
            "a datagram at this MTU holds 1 to {most} bytes of application data, not {}",
            data.len()
        );
        Ok(())
    }

    /// Sends as much of the outbox as OpenSSL will take now.
    pub fn flush(&mut self) {
        let outcome = self.outbox.flush(&mut self.connection);
        self.update_state(outcome);
    }

    /// The connection beneath has ended. That is a failure unless close_notify came first.
    pub fn cut_off(&mut self, reason: String) {
        if self.is_alive() {
            self.fail(reason);
        }
    }

    fn update_state(&mut self, outcome: Result<(), Stop>) {
        match outcome {
            Ok(()) | Err(Stop::Blocked) => {}
            Err(Stop::Closed) if self.state == State::Established => self.state = State::Closed,
            Err(Stop::Closed) => self.fail("the peer closed the connection mid-handshake".into()),
            Err(Stop::Failed(reason)) => self.fail(reason),
        }
    }

    fn fail(&mut self, reason: String) {
        self.state = State::Failed;
        self.error = Some(reason);
    }
}
