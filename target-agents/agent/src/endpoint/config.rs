//! The settings that an endpoint is opened with, and their checks.

use serde::{Deserialize, Serialize};

use crate::algorithms::{self, Algorithm, Kind};
use crate::bytes::Bytes;
use crate::clock::LAST_UNIX_TIME;
use crate::dtls_version::{Protocol, Version};
use crate::error::{Result, require};

/// OpenSSL's least link MTU, 256, less the headers of IPv6 and UDP.
const LEAST_MTU: usize = 208;
/// The most that UDP carries over IPv4.
const GREATEST_MTU: usize = 65_507;
const MOST_TICKETS: usize = 16;

#[derive(Clone, Copy, Deserialize, Hash, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Client,
    Server,
}

/// The fields of the `open` command.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Config {
    pub endpoint: String,
    pub role: Role,
    #[serde(default)]
    pub protocol: Protocol,
    /// The version, of either protocol.
    pub dtls: Version,
    pub kex: Vec<String>,
    pub signatures: Option<Vec<String>>,
    pub cipher_suite: Option<String>,
    #[serde(default)]
    pub offer_all_suites: bool,
    #[serde(default)]
    pub chain: Vec<String>,
    pub key: Option<String>,
    #[serde(default)]
    pub trust: Vec<String>,
    #[serde(default)]
    pub revocation_lists: Vec<Bytes>,
    pub verify_peer: bool,
    pub peer_name: Option<String>,
    pub mtu: Option<usize>,
    #[serde(default)]
    pub cookie: bool,
    #[serde(default)]
    pub tickets: usize,
    pub timer_s: Option<f64>,
    pub unix_time: u64,
    #[serde(default)]
    pub measure_memory: bool,
    #[serde(default)]
    pub shortcuts: Shortcuts,
}

/// The `shortcuts` of the `open` command: ways to shorten a handshake.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Shortcuts {
    /// What `save` gave for this side's last connection.
    pub earlier: Saved,
    /// The server keeps each session, and a ticket or a session ID only names it.
    pub stored_sessions: bool,
    pub psk: Option<Psk>,
    /// Does without a key exchange where there is a pre-shared key or a session to resume.
    pub skip_kex: bool,
    /// The key exchange of a client's first key share. A handshake that uses it fails.
    pub decoy: Option<String>,
    pub raw_keys: bool,
    pub compress: bool,
    pub reuse_kex_key: bool,
}

/// A pre-shared key, and the name that both sides know it by.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Psk {
    pub identity: String,
    pub key: Bytes,
}

/// The result of the `save` command, which a later `open` takes as `earlier`. All of it is secret.
#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Saved {
    /// A client's session with its ticket, or the session that a server stores.
    pub session: Option<Bytes>,
    /// A server that stores no sessions keeps only the keys that open its tickets.
    pub ticket_keys: Option<Bytes>,
    /// The seed from which a server with `reuse_kex_key` makes the same key again.
    pub kex_seed: Option<String>,
}

impl Config {
    /// Refuses values that are out of range or contradict each other.
    pub fn check(&self) -> Result<()> {
        match self.protocol {
            Protocol::Dtls => {
                require!(
                    self.mtu
                        .is_some_and(|mtu| (LEAST_MTU..=GREATEST_MTU).contains(&mtu)),
                    "mtu must be from {LEAST_MTU} to {GREATEST_MTU} bytes"
                );
            }
            Protocol::Tls => {
                require!(
                    self.mtu.is_none() && !self.cookie && self.timer_s.is_none(),
                    "mtu, cookie and timer_s are for DTLS; under TLS, TCP does their work"
                );
            }
        }
        require!(
            self.tickets <= MOST_TICKETS,
            "tickets must be at most {MOST_TICKETS}"
        );
        require!(
            self.unix_time <= LAST_UNIX_TIME,
            "unix_time must be at most {LAST_UNIX_TIME}"
        );
        require!(!self.kex.is_empty(), "kex must name an algorithm");
        require!(
            self.signatures
                .as_ref()
                .is_none_or(|names| !names.is_empty()),
            "signatures must name an algorithm, or be null for the default offer"
        );
        require!(
            self.chain.is_empty() == self.key.is_none(),
            "chain and key must be given together"
        );
        // OpenSSL takes an empty name to mean that any name will do.
        let is_name = |name: &String| !name.is_empty() && !name.contains('\0');
        require!(
            self.peer_name.as_ref().is_none_or(is_name),
            "peer_name must be a host name or an address, or null for any"
        );
        self.check_shortcuts()
    }

    /// Finds an algorithm, and refuses one that this version can't carry.
    pub fn algorithm(&self, name: &str, kind: Kind) -> Result<&'static Algorithm> {
        algorithms::carried(name, kind, self.protocol, self.dtls)
    }

    fn check_shortcuts(&self) -> Result<()> {
        let (shortcuts, protocol) = (&self.shortcuts, self.protocol.name());
        for (name, wanted) in [
            ("psk", shortcuts.psk.is_some()),
            ("skip_kex", shortcuts.skip_kex),
            ("decoy", shortcuts.decoy.is_some()),
            ("compress", shortcuts.compress),
        ] {
            require!(
                !wanted || self.dtls == Version::Dtls13,
                "{name} needs {protocol} 1.3"
            );
        }
        require!(
            !shortcuts.reuse_kex_key || (self.dtls == Version::Dtls12 && self.role == Role::Server),
            "reuse_kex_key is for a {protocol} 1.2 server"
        );
        require!(
            shortcuts
                .decoy
                .as_ref()
                .is_none_or(|name| self.role == Role::Client && !self.kex.contains(name)),
            "a decoy is for a client, and must not be in kex"
        );
        require!(
            !shortcuts.raw_keys || self.peer_name.is_none(),
            "a raw key has no name, so peer_name must be null"
        );
        require!(
            self.role == Role::Client || self.key.is_some() || shortcuts.psk.is_some(),
            "a server needs a chain and a key, or a pre-shared key"
        );
        Ok(())
    }
}
