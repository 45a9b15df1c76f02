//! The table of suites.

use aerorig_liboqs::{Kem, Signer};
use hpke::kdf::{HkdfSha256, HkdfSha512};

use crate::dhkem::Curve;
use crate::schedule::Schedule;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Base,
    Auth,
}

impl Mode {
    pub fn named(name: &str) -> Option<Self> {
        [Self::Base, Self::Auth]
            .into_iter()
            .find(|mode| mode.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Base => "base",
            Self::Auth => "auth",
        }
    }
}

pub struct Suite {
    pub name: &'static str,
    pub(crate) curve: Curve,
    pub(crate) hybrid: Option<Hybrid>,
    pub(crate) schedule: Schedule,
}

pub(crate) struct Hybrid {
    pub kem: fn() -> Option<Kem>,
    pub signer: Option<fn() -> Option<Signer>>,
    pub combiner: Combiner,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Combiner {
    /// Leaves ML-KEM's ciphertext out, and so relies on its shared secret being bound to that.
    Short,
    /// Giacon, Heuer and Poettering's, which hashes both ciphertexts.
    Full,
}

/// The baseline has RFC 9180's KEM identifier. The others' are Aerorig's own, and not registered.
pub static SUITES: [Suite; 4] = [
    Suite {
        name: "X25519",
        curve: Curve::X25519,
        hybrid: None,
        schedule: Schedule::of::<0x0020, HkdfSha256>(),
    },
    Suite {
        name: "X25519MLKEM768",
        curve: Curve::X25519,
        hybrid: Some(Hybrid {
            kem: Kem::ml_kem_768,
            signer: None,
            combiner: Combiner::Short,
        }),
        schedule: Schedule::of::<0xAE01, HkdfSha256>(),
    },
    Suite {
        name: "X25519MLKEM768MLDSA",
        curve: Curve::X25519,
        hybrid: Some(Hybrid {
            kem: Kem::ml_kem_768,
            signer: Some(Signer::ml_dsa_65),
            combiner: Combiner::Short,
        }),
        schedule: Schedule::of::<0xAE02, HkdfSha256>(),
    },
    Suite {
        name: "X448MLKEM1024MLDSA",
        curve: Curve::X448,
        hybrid: Some(Hybrid {
            kem: Kem::ml_kem_1024,
            signer: Some(Signer::ml_dsa_87),
            combiner: Combiner::Full,
        }),
        schedule: Schedule::of::<0xAE03, HkdfSha512>(),
    },
];

/// The suites that have the short combiner, with the full one in its place, to measure what the
/// short one saves. Their names give them labels of their own.
static WITH_FULL_COMBINER: [Suite; 2] = [
    Suite {
        name: "X25519MLKEM768-full",
        curve: Curve::X25519,
        hybrid: Some(Hybrid {
            kem: Kem::ml_kem_768,
            signer: None,
            combiner: Combiner::Full,
        }),
        schedule: Schedule::of::<0xAE01, HkdfSha256>(),
    },
    Suite {
        name: "X25519MLKEM768MLDSA-full",
        curve: Curve::X25519,
        hybrid: Some(Hybrid {
            kem: Kem::ml_kem_768,
            signer: Some(Signer::ml_dsa_65),
            combiner: Combiner::Full,
        }),
        schedule: Schedule::of::<0xAE02, HkdfSha256>(),
    },
];

impl Suite {
    pub fn named(name: &str) -> Option<&'static Self> {
        let mut all = SUITES.iter().chain(&WITH_FULL_COMBINER);
        all.find(|suite| suite.name == name)
    }

    /// The combiner's `D`. It ends with a mark that no name has, so none begins another.
    pub(crate) fn label(&self, mode: Mode) -> String {
        format!("Aerorig AKEM v1 {} {};", self.name, mode.name())
    }
}
