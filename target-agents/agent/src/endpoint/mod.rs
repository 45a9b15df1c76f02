//! One side of a DTLS or TLS connection, as a state machine that does no I/O and reads no clock.
//!
//! This file gives each step its time and measures its cost. The others form layers, and a file
//! imports only from those listed after it:
//!
//! 1. `driver`, `outbox`: what to ask of the connection next, and the state that results.
//! 2. `connection`: safe calls on one OpenSSL connection.
//! 3. `context`: OpenSSL's context, built from the settings.
//! 4. `shortcuts`: the options that shorten a handshake.
//! 5. `negotiated`, `policy`, `verification`, `resumption`, `timer`, `observer`, `datagrams`: one
//!    part of the connection each.
//! 6. `config`, `ffi`: the settings, and declarations of OpenSSL's functions.

mod config;
mod connection;
mod context;
mod datagrams;
mod driver;
mod ffi;
mod negotiated;
mod observer;
mod outbox;
mod policy;
mod resumption;
mod shortcuts;
mod timer;
mod verification;

use std::mem;
use std::time::Duration;

use serde::Serialize;

use self::config::Saved;
pub use self::config::{Config, Role};
use self::connection::Connection;
use self::driver::{Driver, State};
use self::negotiated::Negotiated;
use self::observer::Alert;
pub use self::outbox::KeyUpdate;
use self::outbox::Outgoing;
use self::timer::FirstTimeout;
use crate::bytes::Bytes;
use crate::clock;
use crate::dtls_version::Protocol;
use crate::error::{Result, require};
use crate::meter::{Costs, Meter};

/// OpenSSL counts nanoseconds since 1970 in 64 bits. This is 31 years, and stays inside them.
const LAST_NOW_US: u64 = 1_000_000_000_000_000;

/// What one step is given.
#[derive(Default)]
pub struct Input {
    pub now_us: u64,
    pub datagram: Option<Vec<u8>>,
    pub update_keys: Option<KeyUpdate>,
    /// Application data.
    pub send: Option<Vec<u8>>,
    /// The first timeout of timers that start from now on.
    pub timer_s: Option<f64>,
    /// Why the TCP connection has ended, if it just has.
    pub cut_off: Option<String>,
    /// Leaves out the search for the stack's peak, which would hold up what the step sends.
    pub in_haste: bool,
}

/// The result of the `step` command.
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

pub struct Endpoint {
    driver: Driver,
    pub role: Role,
    meter: Meter,
    /// The time since 1970 when `now_us` is 0.
    origin: Duration,
    now_us: u64,
}

impl Endpoint {
    pub fn open(config: &Config) -> Result<Self> {
        config.check()?;
        let origin = Duration::from_secs(config.unix_time);
        let mut meter = Meter::new(config.measure_memory)?;
        let connection = clock::at(origin, || meter.charge_set_up(|| Connection::new(config)))?;

        Ok(Self {
            driver: Driver::new(connection, config.dtls),
            role: config.role,
            meter,
            origin,
            now_us: 0,
        })
    }

    pub fn protocol(&self) -> Protocol {
        self.driver.connection.protocol
    }

    /// Takes in what has happened by `now_us`, and returns what follows from it.
    ///
    /// If `update_keys` or `send` is refused, the rest of the step has still been done. Its results
    /// come with the next step.
    pub fn step(&mut self, input: Input) -> Result<Output> {
        require!(
            (self.now_us..=LAST_NOW_US).contains(&input.now_us),
            "now_us must be from {}, where the last step was, to {LAST_NOW_US}",
            self.now_us
        );
        if let Some(timer_s) = input.timer_s {
            require!(self.protocol() == Protocol::Dtls, "TLS has no timer");
            let timeout = FirstTimeout::from_seconds(timer_s)?;
            self.driver.connection.set_timer(timeout);
        }
        self.now_us = input.now_us;
        clock::at(self.origin + Duration::from_micros(self.now_us), || {
            if self.driver.is_alive() {
                self.driver.connection.deliver(input.datagram);
                self.meter.charge(|| self.driver.advance());
            }
            let update = input.update_keys.map(Outgoing::Update);
            for message in update.into_iter().chain(input.send.map(Outgoing::Data)) {
                if self.driver.is_alive() {
                    self.driver.check(&message)?;
                    self.driver.outbox.push(message);
                }
            }
            if self.driver.is_alive() && self.driver.outbox.waiting() > 0 {
                self.meter.charge(|| self.driver.flush());
            }
            if let Some(reason) = input.cut_off {
                self.driver.cut_off(reason);
            }
            Ok(self.output(input.in_haste))
        })
    }

    /// Has the next step send close_notify, if the handshake is complete.
    pub fn shut_down(&mut self) {
        if self.driver.state == State::Established {
            self.meter.charge(|| self.driver.connection.shut_down());
            self.driver.state = State::Closed;
        }
    }

    /// Gives what this side needs for a shorter handshake next time.
    pub fn save(&self) -> Result<Saved> {
        require!(
            self.driver.state == State::Established,
            "only an established endpoint can be saved"
        );
        self.driver.connection.save()
    }

    fn output(&mut self, in_haste: bool) -> Output {
        let driver = &mut self.driver;
        let (alerts, keylog) = driver.connection.take_observations();
        let time_left = driver.connection.time_left().filter(|_| driver.is_alive());
        let completed = matches!(driver.state, State::Established | State::Closed);
        Output {
            datagrams: driver.connection.take_datagrams(),
            received: mem::take(&mut driver.received),
            unsent: driver.outbox.waiting(),
            deadline_us: time_left.map(|left| self.now_us + left.as_micros() as u64),
            timer_expired: mem::take(&mut driver.timer_expired),
            state: driver.state,
            error: driver.error.clone(),
            alerts,
            keylog,
            negotiated: completed.then(|| driver.connection.negotiated()).flatten(),
            costs: self
                .meter
                .read(in_haste || driver.state == State::Handshaking),
        }
    }
}
