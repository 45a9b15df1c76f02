//! What an endpoint is opened with.

use serde::{Deserialize, Serialize};

use super::shortcuts::Shortcuts;
use crate::error::{Result, require};
use crate::pki::LAST_UNIX_TIME;
use crate::protocol::Bytes;

/// OpenSSL's least link MTU, 256, less the headers of IPv6 and UDP.
const LEAST_MTU: usize = 208;
/// The most that UDP carries over IPv4.
const GREATEST_MTU: usize = 65_507;
const MOST_TICKETS: usize = 16;

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Client,
    Server,
}

#[derive(Clone, Copy, Deserialize, Serialize, PartialEq, Eq, Hash)]
pub enum Version {
    #[serde(rename = "1.2")]
    Dtls12,
    #[serde(rename = "1.3")]
    Dtls13,
}

impl Version {
    pub fn name(self) -> &'static str {
        match self {
            Self::Dtls12 => "1.2",
            Self::Dtls13 => "1.3",
        }
    }

    /// The version on the wire, from RFC 6347 and RFC 9147.
    pub fn code(self) -> i32 {
        match self {
            Self::Dtls12 => 0xFEFD,
            Self::Dtls13 => 0xFEFC,
        }
    }
}

/// The fields of the `open` command.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Config {
    pub endpoint: String,
    pub role: Role,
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
    pub mtu: usize,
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

impl Config {
    /// Refuses values that are out of range or contradict each other.
    pub fn check(&self) -> Result<()> {
        require!(
            (LEAST_MTU..=GREATEST_MTU).contains(&self.mtu),
            "mtu must be from {LEAST_MTU} to {GREATEST_MTU} bytes"
        );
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
        self.shortcuts.check(self)
    }
}
