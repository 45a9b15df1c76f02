//! Carries out commands.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::os::fd::BorrowedFd;
use std::{env, io};

use aerorig_provider::{algorithms as table, known_answers, liboqs_version, speed};
use openssl::error::ErrorStack;
use serde_json::{Value, json};

use crate::dtls_version::Protocol;
use crate::endpoint::{Config, Endpoint, Input};
use crate::error::{Error, Result, require};
use crate::live::{self, Channel, LiveEndpoint, LiveEndpoints, Tcp, Udp};
use crate::protocol::{self, Command};
use crate::warm_up::WarmUp;
use crate::{algorithms, pki, portable, random, rehearsal};

const LONGEST_SPEED_S: f64 = 600.0;

/// The clock and the random stream belong to the thread, so a thread runs one agent at a time.
pub struct Agent {
    endpoints: HashMap<String, Endpoint>,
    live: LiveEndpoints,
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
            live: LiveEndpoints::new(),
            warm_up: WarmUp::default(),
        }
    }

    /// Runs the live endpoints until there is something to read on `input`.
    pub fn serve_until_readable(&mut self, input: BorrowedFd) -> io::Result<()> {
        live::serve_until_readable(&mut self.live, input)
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
                Ok(json!({"algorithms": table::all(), "absent": table::absent()}))
            }
            Command::Reset { seed } => {
                random::reseed(seed.as_deref())?;
                self.endpoints.clear();
                self.live.clear();
                Ok(json!({}))
            }
            Command::Issue(order) => Ok(json!(pki::issue(&order)?)),
            Command::Revoke(order) => Ok(json!({"list": pki::revoke(&order)?})),
            Command::Import {
                certificates,
                key,
                password,
            } => {
                let key = key.as_ref().map(|key| &key.0[..]);
                Ok(json!(pki::import(
                    &certificates.0,
                    key,
                    password.as_deref()
                )?))
            }
            Command::Identify { public_key } => {
                Ok(json!({"algorithm": algorithms::identify(&public_key.0)}))
            }
            Command::Save { endpoint } => {
                let live = self.live.get(&endpoint).map(LiveEndpoint::endpoint);
                let found = live.or(self.endpoints.get(&endpoint));
                Ok(json!(found.ok_or_else(|| not_open(&endpoint))?.save()?))
            }
            Command::Open(config) => self.open(&config).map(|()| json!({})),
            Command::GoLive { endpoint, peer } => self.go_live(endpoint, peer),
            Command::AwaitSocket { endpoint, at } => self.await_socket(endpoint, &at),
            Command::Poll(request) => match self.live.get_mut(&request.endpoint) {
                Some(endpoint) => Ok(json!(endpoint.poll(request)?)),
                None => Err(Error::bad_request(format!(
                    "no endpoint named {:?} is live",
                    request.endpoint
                ))),
            },
            Command::Close { endpoint } if self.live.remove(&endpoint).is_some() => Ok(json!({})),
            Command::Step {
                endpoint,
                now_us,
                datagram,
                update_keys,
                send,
                timer_s,
            } => {
                let input = Input {
                    now_us,
                    datagram: datagram.map(|bytes| bytes.0),
                    update_keys,
                    send: send.map(|bytes| bytes.0),
                    timer_s,
                    ..Input::default()
                };
                let found = self.endpoints.get_mut(&endpoint);
                Ok(json!(
                    found.ok_or_else(|| not_open(&endpoint))?.step(input)?
                ))
            }
            Command::Rehearse { endpoint, peer } => {
                require!(endpoint != peer, "a rehearsal needs two endpoints");
                let [first, second] = self.endpoints.get_disjoint_mut([&endpoint, &peer]);
                let first = first.ok_or_else(|| not_open(&endpoint))?;
                let second = second.ok_or_else(|| not_open(&peer))?;
                Ok(json!(rehearsal::rehearse([first, second])?))
            }
            Command::Close { endpoint } => match self.endpoints.remove(&endpoint) {
                Some(_) => Ok(json!({})),
                None => Err(not_open(&endpoint)),
            },
            Command::Speed {
                algorithm,
                seconds,
                clocks,
            } => {
                require!(
                    (0.0..=LONGEST_SPEED_S).contains(&seconds),
                    "seconds must be from 0 to {LONGEST_SPEED_S}"
                );
                Ok(json!(random::aside(|| speed(&algorithm, seconds, clocks))?))
            }
            Command::KnownAnswers { algorithm } => {
                Ok(json!(random::aside(|| known_answers(&algorithm))?))
            }
        }
    }

    fn go_live(&mut self, name: String, peer: SocketAddr) -> Result<Value> {
        let endpoint = self.endpoints.get(&name).ok_or_else(|| not_open(&name))?;
        let unreachable = |error| Error::bad_request(format!("can't reach {peer}: {error}"));
        let address = match endpoint.protocol() {
            Protocol::Dtls => {
                let (channel, address) = Udp::connect(peer).map_err(unreachable)?;
                self.make_live(name, channel);
                address
            }
            Protocol::Tls => {
                let (channel, address) = Tcp::connect(peer, endpoint.role).map_err(unreachable)?;
                self.make_live(name, channel);
                address
            }
        };
        Ok(json!({"host": address.ip(), "port": address.port()}))
    }

    fn await_socket(&mut self, name: String, at: &str) -> Result<Value> {
        let endpoint = self.endpoints.get(&name).ok_or_else(|| not_open(&name))?;
        require!(
            endpoint.protocol() == Protocol::Tls,
            "only a TLS endpoint can be handed a socket"
        );
        let channel = Tcp::awaited(at, endpoint.role)
            .map_err(|error| Error::bad_request(format!("can't listen at {at:?}: {error}")))?;
        self.make_live(name, channel);
        Ok(json!({}))
    }

    fn make_live(&mut self, name: String, channel: impl Channel + 'static) {
        if let Some(endpoint) = self.endpoints.remove(&name) {
            self.live
                .insert(name, LiveEndpoint::new(endpoint, Box::new(channel)));
        }
    }

    fn open(&mut self, config: &Config) -> Result<()> {
        let name = &config.endpoint;
        require!(
            !self.endpoints.contains_key(name) && !self.live.contains_key(name),
            "the endpoint {name:?} is already open"
        );
        self.warm_up.prepare_for(config)?;
        let endpoint = random::undone_on_failure(|| Endpoint::open(config))?;
        self.endpoints.insert(name.clone(), endpoint);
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
        "patches": {
            "openssl": Vec::from_iter(env!("OPENSSL_PATCHES").split_whitespace()),
            "liboqs": Vec::from_iter(env!("LIBOQS_PATCHES").split_whitespace()),
        },
        "arch": env::consts::ARCH,
        "portable": portable::is_on(),
        "openssl_cpu": portable::openssl_cpu(),
    })
}
