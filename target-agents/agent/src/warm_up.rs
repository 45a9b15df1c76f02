//! Keeps OpenSSL's one-off work out of the measurements.
//!
//! OpenSSL builds its tables of algorithms and decoders on first use. Without a rehearsal, the
//! first handshake of a process would be charged for that, in CPU time and in heap.

use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use crate::algorithms::{self, Kind};
use crate::dtls_version::{Protocol, Version};
use crate::endpoint::{Config, Endpoint, Role};
use crate::error::{Error, Result};
use crate::pki::{self, Order};
use crate::{random, rehearsal};

const CHEAP_KEX: &str = "P-256";
const CHEAP_SIGNATURE: &str = "ECDSA-P256";
/// Only Classic McEliece has larger keys. Making one takes so long that OpenSSL's one-off work is
/// negligible beside it.
const LARGEST_REHEARSED_KEY_BYTES: usize = 65_535;

#[derive(Default)]
pub struct WarmUp {
    rehearsed: HashSet<(Protocol, Version, String)>,
    /// The `kind_of` each configuration that has been prepared for.
    prepared: HashSet<u64>,
}

impl WarmUp {
    pub fn prepare_for(&mut self, config: &Config) -> Result<()> {
        let kind = kind_of(config);
        if kind.is_some_and(|kind| self.prepared.contains(&kind)) {
            return Ok(());
        }
        random::aside(|| {
            // This reads its certificates and keys once, and refuses a bad configuration.
            Endpoint::open(&Config {
                measure_memory: false,
                ..config.clone()
            })?;
            for name in &config.kex {
                let kex = config.algorithm(name, Kind::Kex)?;
                // DTLS 1.2 pairs a finite field only with RSA, whose keys are slow to make.
                let slow = kex.public_key_bytes > LARGEST_REHEARSED_KEY_BYTES
                    || (config.dtls == Version::Dtls12 && algorithms::is_finite_field(kex));
                let name = if slow { CHEAP_KEX } else { name };
                if self
                    .rehearsed
                    .insert((config.protocol, config.dtls, name.into()))
                {
                    rehearse(config.protocol, config.dtls, name)?;
                }
            }
            self.prepared.extend(kind);
            Ok(())
        })
    }
}

/// A hash of what decides which of OpenSSL's tables `open` needs. The runs of one configuration
/// have the same, since only their keys and times differ.
///
/// It is None if no signature is named, since nothing then says what kind the keys are of.
fn kind_of(config: &Config) -> Option<u64> {
    let signatures = config.signatures.as_ref()?;
    let short = &config.shortcuts;
    let kind = (
        (config.role, config.protocol, config.dtls),
        (&config.kex, signatures, &short.decoy, &config.cipher_suite),
        [
            config.chain.len(),
            config.trust.len(),
            config.revocation_lists.len(),
            config.tickets,
        ],
        [
            config.offer_all_suites,
            config.verify_peer,
            config.peer_name.is_some(),
            config.cookie,
            short.earlier.session.is_some(),
            short.earlier.ticket_keys.is_some(),
            short.stored_sessions,
            short.psk.is_some(),
            short.skip_kex,
            short.raw_keys,
            short.compress,
            short.reuse_kex_key,
        ],
    );
    Some(BuildHasherDefault::<DefaultHasher>::new().hash_one(kind))
}

/// Runs one mutually authenticated handshake, with a ticket, and in DTLS a cookie.
fn rehearse(protocol: Protocol, dtls: Version, kex: &str) -> Result<()> {
    let issued = pki::issue(&Order {
        algorithm: CHEAP_SIGNATURE.into(),
        subject: "rehearsal".into(),
        issuer: None,
        ca: false,
        not_before: 0,
        not_after: 2,
        minimal: false,
        usage: None,
    })?;
    let config = |role| Config {
        endpoint: String::new(),
        role,
        protocol,
        dtls,
        kex: vec![kex.into()],
        signatures: Some(vec![CHEAP_SIGNATURE.into()]),
        cipher_suite: None,
        offer_all_suites: false,
        chain: vec![issued.certificate.clone()],
        key: Some(issued.key.clone()),
        trust: vec![issued.certificate.clone()],
        revocation_lists: Vec::new(),
        verify_peer: true,
        peer_name: Some("rehearsal".into()),
        mtu: (protocol == Protocol::Dtls).then_some(1200),
        cookie: protocol == Protocol::Dtls,
        tickets: 1,
        timer_s: None,
        unix_time: 1,
        measure_memory: false,
        shortcuts: Default::default(),
    };
    let mut client = Endpoint::open(&config(Role::Client))?;
    let mut server = Endpoint::open(&config(Role::Server))?;
    match rehearsal::rehearse([&mut client, &mut server])?.error {
        Some(reason) => Err(Error::Internal(format!("rehearsing {kex}: {reason}"))),
        None => Ok(()),
    }
}
