//! One side of a DTLS connection, as a state machine that does no I/O and reads no clock.

mod config;
mod connection;
mod context;
mod datagrams;
mod ffi;
mod negotiated;
mod observer;
mod outbox;
mod policy;
mod shortcuts;
mod timer;
mod verification;

use std::mem;
use std::time::Duration;

use serde::Serialize;

pub use self::config::{Config, Role, Version};
use self::connection::{Connection, Stop};
use self::negotiated::Negotiated;
use self::observer::Alert;
pub use self::outbox::KeyUpdate;
use self::outbox::{Order, Outbox};
use self::shortcuts::Saved;
use self::timer::FirstTimeout;
use crate::clock;
use crate::error::{Result, require};
use crate::meter::{Costs, Meter, uncounted};
use crate::protocol::Bytes;

/// A record's plaintext may be 2^14 bytes (RFC 8446, 5.1). But OpenSSL 4.1's DTLS 1.3 receiver
/// counts the inner content type too, and so refuses a full record.
const LARGEST_RECORD_BYTES: usize = (1 << 14) - 1;
/// OpenSSL counts nanoseconds since 1970 in 64 bits. This is 31 years, and stays inside them.
const LAST_NOW_US: u64 = 1_000_000_000_000_000;

#[derive(Default)]
pub struct Input {
    pub now_us: u64,
    pub datagram: Option<Vec<u8>>,
    pub update_keys: Option<KeyUpdate>,
    /// Application data.
    pub send: Option<Vec<u8>>,
    /// The first timeout of timers that start from now on.
    pub timer_s: Option<f64>,
}

#[derive(Serialize)]
pub struct Output {
    pub datagrams: Vec<Bytes>,
    received: Vec<Bytes>,
    unsent: usize,
    pub deadline_us: Option<u64>,
    timer_expired: bool,
    pub state: State,
    pub error: Option<String>,
    alerts: Vec<Alert>,
    keylog: Vec<String>,
    negotiated: Option<Negotiated>,
    #[serde(flatten)]
    costs: Costs,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Handshaking,
    Established,
    Failed,
    Closed,
}

pub struct Endpoint {
    session: Session,
    meter: Meter,
    /// The time since 1970 when `now_us` is 0.
    origin: Duration,
    now_us: u64,
}

/// A connection, and what has come of it.
struct Session {
    connection: Connection,
    dtls: Version,
    outbox: Outbox,
    state: State,
    error: Option<String>,
    timer_expired: bool,
    received: Vec<Bytes>,
    /// Kept here so that it counts as neither OpenSSL's heap nor its stack.
    read_buffer: Vec<u8>,
}

impl Endpoint {
    pub fn open(config: &Config) -> Result<Self> {
        config.check()?;
        let origin = Duration::from_secs(config.unix_time);
        let mut meter = Meter::new(config.measure_memory)?;
        let connection = clock::at(origin, || meter.charge_set_up(|| Connection::new(config)))?;

        let session = Session {
            connection,
            dtls: config.dtls,
            outbox: Outbox::default(),
            state: State::Handshaking,
            error: None,
            timer_expired: false,
            received: Vec::new(),
            read_buffer: vec![0; LARGEST_RECORD_BYTES + 1],
        };
        Ok(Self {
            session,
            meter,
            origin,
            now_us: 0,
        })
    }

    /// Takes in what has happened by `now_us`, and returns what follows from it.
    ///
    /// If only `update_keys` or `send` is refused, the rest has been done, and the next step reports it.
    pub fn step(&mut self, input: Input) -> Result<Output> {
        require!(
            (self.now_us..=LAST_NOW_US).contains(&input.now_us),
            "now_us must be from {}, where the last step was, to {LAST_NOW_US}",
            self.now_us
        );
        if let Some(timer_s) = input.timer_s {
            let timeout = FirstTimeout::from_seconds(timer_s)?;
            self.session.connection.set_timer(timeout);
        }
        self.now_us = input.now_us;
        clock::at(self.origin + Duration::from_micros(self.now_us), || {
            if self.session.is_alive() {
                self.session.connection.deliver(input.datagram);
                self.meter.charge(|| self.session.advance());
            }
            let update = input.update_keys.map(Order::Update);
            for order in update.into_iter().chain(input.send.map(Order::Data)) {
                if self.session.is_alive() {
                    self.session.check(&order)?;
                    self.session.outbox.push(order);
                }
            }
            if self.session.is_alive() && self.session.outbox.waiting() > 0 {
                self.meter.charge(|| self.session.flush());
            }
            Ok(self.report())
        })
    }

    /// Has the next step send close_notify, if the handshake is complete.
    pub fn shut_down(&mut self) {
        if self.session.state == State::Established {
            self.meter.charge(|| self.session.connection.shut_down());
            self.session.state = State::Closed;
        }
    }

    /// Gives what this side needs for a shorter handshake next time.
    pub fn save(&self) -> Result<Saved> {
        require!(
            self.session.state == State::Established,
            "only an established endpoint can be saved"
        );
        self.session.connection.save()
    }

    fn report(&mut self) -> Output {
        let session = &mut self.session;
        let (alerts, keylog) = session.connection.take_observations();
        let time_left = session
            .connection
            .time_left()
            .filter(|_| session.is_alive());
        let completed = matches!(session.state, State::Established | State::Closed);
        Output {
            datagrams: session.connection.take_datagrams(),
            received: mem::take(&mut session.received),
            unsent: session.outbox.waiting(),
            deadline_us: time_left.map(|left| self.now_us + left.as_micros() as u64),
            timer_expired: mem::take(&mut session.timer_expired),
            state: session.state,
            error: session.error.clone(),
            alerts,
            keylog,
            negotiated: completed.then(|| session.connection.negotiated()).flatten(),
            costs: self.meter.read(session.state == State::Handshaking),
        }
    }
}

impl Session {
    fn is_alive(&self) -> bool {
        matches!(self.state, State::Handshaking | State::Established)
    }

    fn advance(&mut self) {
        let outcome = self.run_until_blocked();
        self.settle(outcome);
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

    fn check(&self, order: &Order) -> Result<()> {
        let Order::Data(data) = order else {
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

    fn flush(&mut self) {
        let outcome = self.outbox.flush(&mut self.connection);
        self.settle(outcome);
    }

    fn settle(&mut self, outcome: Result<(), Stop>) {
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
