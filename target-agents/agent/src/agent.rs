//! Carries out commands, in stepped mode: the rig brings the datagrams and the time.

use std::collections::HashMap;
use std::env;

use aerorig_provider::{algorithms, known_answers, liboqs_version, speed};
use openssl::error::ErrorStack;
use serde_json::{Value, json};

use crate::endpoint::{Config, Endpoint, Input};
use crate::error::{Error, Result, require};
use crate::protocol::{self, Command};
use crate::warm_up::WarmUp;
use crate::{pki, random};

const LONGEST_SPEED_S: f64 = 600.0;

/// The clock and the random stream belong to the thread, so a thread runs one agent at a time.
pub struct Agent {
    endpoints: HashMap<String, Endpoint>,
    warm_up: WarmUp,
}

impl Default for Agent {
    fn default() -> Self {
        Self::new()
    }
}

impl Agent {
    pub fn new() -> Self {
        openssl::init();
        random::install();
        Self {
            endpoints: HashMap::new(),
            warm_up: WarmUp::default(),
        }
    }

    /// Answers one request with one line of JSON.
    pub fn answer(&mut self, line: &[u8]) -> String {
        let (id, command) = protocol::parse(line);
        let outcome = command.and_then(|command| {
            // Only the first call does any work, and that is before any seed is set.
            aerorig_provider::load()?;
            self.run(command)
        });
        // Left on OpenSSL's queue, a harmless error would be blamed for the next failure.
        drop(ErrorStack::get());
        protocol::reply(id, outcome)
    }

    fn run(&mut self, command: Command) -> Result<Value> {
        match command {
            Command::Hello {} => Ok(hello()),
            Command::Algorithms {} => {
                Ok(json!({"algorithms": algorithms::all(), "absent": algorithms::absent()}))
            }
            Command::Reset { seed } => {
                random::reseed(seed.as_deref())?;
                self.endpoints.clear();
                Ok(json!({}))
            }
            Command::Issue(order) => Ok(json!(pki::issue(&order)?)),
            Command::Import { certificates, key } => {
                let key = key.as_ref().map(|key| &key.0[..]);
                Ok(json!(pki::import(&certificates.0, key)?))
            }
            Command::Open(config) => self.open(&config).map(|()| json!({})),
            Command::Step {
                endpoint,
                now_us,
                datagram,
                send,
                timer_s,
            } => {
                let input = Input {
                    now_us,
                    datagram: datagram.map(|bytes| bytes.0),
                    send: send.map(|bytes| bytes.0),
                    timer_s,
                };
                let found = self.endpoints.get_mut(&endpoint);
                Ok(json!(
                    found.ok_or_else(|| not_open(&endpoint))?.step(input)?
                ))
            }
            Command::Close { endpoint } => match self.endpoints.remove(&endpoint) {
                Some(_) => Ok(json!({})),
                None => Err(not_open(&endpoint)),
            },
            Command::Speed { algorithm, seconds } => {
                require!(
                    (0.0..=LONGEST_SPEED_S).contains(&seconds),
                    "seconds must be from 0 to {LONGEST_SPEED_S}"
                );
                Ok(json!(random::aside(|| speed(&algorithm, seconds))?))
            }
            Command::KnownAnswers { algorithm } => {
                Ok(json!(random::aside(|| known_answers(&algorithm))?))
            }
        }
    }

    fn open(&mut self, config: &Config) -> Result<()> {
        let name = &config.endpoint;
        require!(
            !self.endpoints.contains_key(name),
            "the endpoint {name:?} is already open"
        );
        self.warm_up.prepare_for(config)?;
        self.endpoints.insert(name.clone(), Endpoint::open(config)?);
        Ok(())
    }
}

fn not_open(name: &str) -> Error {
    Error::bad_request(format!("no endpoint named {name:?} is open"))
}

fn hello() -> Value {
    json!({
        "agent": env!("CARGO_PKG_VERSION"),
        "openssl": openssl::version::version().split(' ').nth(1),
        "liboqs": liboqs_version(),
        "arch": env::consts::ARCH,
    })
}
