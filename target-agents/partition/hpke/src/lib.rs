//! HPKE (RFC 9180) with hybrid post-quantum authenticated KEMs, after Varner et al. 2025.
//!
//! The hybrid suites are experimental: their security has an argument, and no proof.

mod dhkem;
mod kem;
mod schedule;
mod suite;
mod x448;

use std::fmt;

use aerorig_liboqs::Secret;
use openssl_sys::{OPENSSL_VERSION, OpenSSL_version};

pub use chacha20::ChaCha20Rng as Random;
pub use hpke::rand_core::SeedableRng;
pub use kem::KeyPair;
pub use suite::{Mode, SUITES, Suite};

use crate::kem::Akem;

/// A key or a message that can't be used. It has no detail, so that none can leak.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Invalid;

impl From<hpke::HpkeError> for Invalid {
    fn from(_: hpke::HpkeError) -> Self {
        Self
    }
}

impl From<aerorig_liboqs::Error> for Invalid {
    fn from(_: aerorig_liboqs::Error) -> Self {
        Self
    }
}

/// One suite in one mode. Each message is sealed by itself, with empty `info` and `aad`.
pub struct Hpke {
    suite: &'static Suite,
    mode: Mode,
    kem: Akem,
}

impl Hpke {
    pub fn new(suite: &'static Suite, mode: Mode) -> Self {
        let kem = Akem::new(suite, mode);
        Self { suite, mode, kem }
    }

    pub fn generate(&self, random: &mut Random) -> Result<KeyPair, Invalid> {
        self.kem.generate(random)
    }

    /// Makes the key pair that `generate` makes from this seed, as bytes for `restore`.
    pub fn generate_stored(&self, seed: [u8; 32]) -> Result<Secret, Invalid> {
        self.kem.generate_stored(seed)
    }

    pub fn restore(&self, stored: &[u8]) -> Result<KeyPair, Invalid> {
        self.kem.restore(stored)
    }

    /// Returns the encapsulation, and then the AEAD's ciphertext and tag.
    pub fn seal(
        &self,
        own: &KeyPair,
        recipient: &[u8],
        plaintext: &[u8],
        random: &mut Random,
    ) -> Result<Vec<u8>, Invalid> {
        let sender = (self.mode == Mode::Auth).then_some(own);
        let (shared, mut sealed) = self.kem.encapsulate(sender, recipient, random)?;
        let ciphertext = (self.suite.schedule.seal)(self.mode, &shared, plaintext, random)?;
        sealed.extend(ciphertext);
        Ok(sealed)
    }

    /// In base mode anyone can have sealed the message, and `sender` is not looked at.
    pub fn open(&self, own: &KeyPair, sender: &[u8], sealed: &[u8]) -> Result<Secret, Invalid> {
        let sender = (self.mode == Mode::Auth).then_some(sender);
        let (encapsulation, ciphertext) = sealed
            .split_at_checked(self.kem.encapsulation_bytes())
            .ok_or(Invalid)?;
        let shared = self.kem.decapsulate(own, sender, encapsulation)?;
        (self.suite.schedule.open)(self.mode, &shared, ciphertext).map(Secret::new)
    }
}

/// Names the libraries that the suite computes with.
impl fmt::Display for Hpke {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("rust-hpke 0.15.3")?;
        if self.suite.curve == dhkem::Curve::X448 {
            // SAFETY: OpenSSL returns a string literal, such as "OpenSSL 4.1.0 1 Oct 2026".
            let text = unsafe { std::ffi::CStr::from_ptr(OpenSSL_version(OPENSSL_VERSION)) };
            let text = text.to_string_lossy();
            let words: Vec<_> = text.split(' ').take(2).collect();
            write!(formatter, ", {}", words.join(" "))?;
        }
        if self.suite.hybrid.is_some() {
            write!(formatter, ", liboqs {}", aerorig_liboqs::version())?;
        }
        Ok(())
    }
}
