//! The families of algorithms, and how each stands today.

use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Kex,
    Signature,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Standing {
    Standard,
    /// A standard has replaced it with something that doesn't interoperate.
    Superseded,
    KnownWeakness,
    /// Submitted for standardisation, and neither a standard nor rejected.
    Candidate,
    NotSelected,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Family {
    pub name: &'static str,
    pub kind: Kind,
    pub standing: Standing,
    pub note: Option<&'static str>,
}

use Kind::{Kex, Signature};
use Standing::{Candidate, KnownWeakness, NotSelected, Standard, Superseded};

const fn standard(name: &'static str, kind: Kind) -> Family {
    Family {
        name,
        kind,
        standing: Standard,
        note: None,
    }
}

const fn noted(name: &'static str, kind: Kind, standing: Standing, note: &'static str) -> Family {
    Family {
        name,
        kind,
        standing,
        note: Some(note),
    }
}

pub(crate) const ECDHE: Family = standard("ECDHE", Kex);
pub(crate) const DHE: Family = standard("DHE", Kex);
pub(crate) const ML_KEM: Family = standard("ML-KEM", Kex);
pub(crate) const KYBER: Family = noted(
    "Kyber",
    Kex,
    Superseded,
    "The third-round version, which ML-KEM (FIPS 203) replaces.",
);
pub(crate) const FRODOKEM: Family = noted(
    "FrodoKEM",
    Kex,
    NotSelected,
    "Not selected by NIST. This is the third-round version, with no salt in the ciphertext. \
     liboqs now calls it eFrodoKEM, and gives the name FrodoKEM to a salted version.",
);
pub(crate) const HQC: Family = noted(
    "HQC",
    Kex,
    KnownWeakness,
    "Selected by NIST, but this is the version of April 2023, which has a flaw in its design \
     (CVE-2025-48946) and may branch on secrets (CVE-2025-52473).",
);
pub(crate) const BIKE: Family = noted("BIKE", Kex, NotSelected, "Not selected by NIST.");
pub(crate) const MCELIECE: Family = noted(
    "Classic McEliece",
    Kex,
    KnownWeakness,
    "Not selected by NIST. Key-recovery attacks that build on IACR ePrint 2026/1630 are reported \
     to put every set below its claimed level.",
);
pub(crate) const NTRU_PRIME: Family = noted(
    "NTRU Prime",
    Kex,
    NotSelected,
    "Not selected by NIST. This is the only set that liboqs has.",
);

pub(crate) const ECDSA: Family = standard("ECDSA", Signature);
pub(crate) const RSA: Family = standard("RSA", Signature);
pub(crate) const EDDSA: Family = standard("EdDSA", Signature);
pub(crate) const SLH_DSA: Family = standard("SLH-DSA", Signature);
pub(crate) const ML_DSA: Family = standard("ML-DSA", Signature);
pub(crate) const DILITHIUM: Family = noted(
    "Dilithium",
    Signature,
    Superseded,
    "The third-round version, which ML-DSA (FIPS 204) replaces.",
);
pub(crate) const FALCON: Family = noted(
    "Falcon",
    Signature,
    Candidate,
    "The third-round version, which NIST selected as the basis of FN-DSA.",
);
pub(crate) const SPHINCS: Family = noted(
    "SPHINCS+",
    Signature,
    Superseded,
    "The submitted version, which SLH-DSA (FIPS 205) replaces.",
);
pub(crate) const MAYO: Family = noted(
    "MAYO",
    Signature,
    Candidate,
    "Second-round parameters. IACR ePrint 2026/1054 narrows their margin, and the third round \
     enlarges them.",
);
pub(crate) const UOV: Family = noted(
    "UOV",
    Signature,
    Candidate,
    "Second-round parameters. IACR ePrint 2026/298 puts UOV's other sets below their claimed \
     levels, but not this one.",
);
