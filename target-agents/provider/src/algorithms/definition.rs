//! What a line of the table says.

use serde::Serialize;

use super::classical::Classical;
use super::families::{Family, Kind};

/// Who gave an algorithm its code point and its OID.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub enum Registry {
    #[serde(rename = "IANA")]
    Iana,
    /// The last version with Kyber, Dilithium and HQC.
    #[serde(rename = "oqs-provider 0.8.0")]
    Oqs08,
    #[serde(rename = "oqs-provider 0.9.0")]
    Oqs09,
    /// Aerorig's own choice from the private-use range, which no other program knows.
    #[serde(rename = "private")]
    Private,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Definition {
    pub family: &'static Family,
    pub classical: Option<Classical>,
    /// The library's name for the post-quantum part.
    pub set: Option<&'static str>,
    /// The name, where it isn't the set's or `<curve>_<set>`.
    pub name: Option<&'static str>,
    /// libssl's name for the group or signature scheme, where libssl has it already.
    pub tls_name: Option<&'static str>,
    pub registry: Registry,
    pub code_point: u16,
    pub oid: Option<&'static str>,
    /// OIDs that certificates once gave this same algorithm. They are read, and never written.
    pub former_oids: &'static [&'static str],
    /// Whether an endpoint accepts this signature without being given its name.
    pub in_default_offer: bool,
}

impl Definition {
    /// Whether this crate's provider does the work, rather than OpenSSL's own.
    ///
    /// It takes over ML-KEM because OpenSSL's has no vector code on x86-64 or ARM, which would
    /// skew every comparison with the other KEMs.
    pub fn is_provided(&self) -> bool {
        self.set.is_some() && (self.family.kind == Kind::Kex || self.tls_name.is_none())
    }

    pub const fn oid(mut self, oid: &'static str) -> Self {
        self.oid = Some(oid);
        self
    }

    pub const fn formerly(mut self, oids: &'static [&'static str]) -> Self {
        self.former_oids = oids;
        self
    }

    /// Keeps it out of the default offer, whose length is part of every figure measured with it.
    pub const fn on_request(mut self) -> Self {
        self.in_default_offer = false;
        self
    }

    pub const fn named(mut self, name: &'static str) -> Self {
        self.name = Some(name);
        self
    }

    pub const fn in_libssl(mut self, tls_name: &'static str) -> Self {
        self.tls_name = Some(tls_name);
        self
    }
}

pub(crate) const fn alone(
    family: &'static Family,
    set: &'static str,
    registry: Registry,
    code_point: u16,
) -> Definition {
    Definition {
        family,
        classical: None,
        set: Some(set),
        name: None,
        tls_name: None,
        registry,
        code_point,
        oid: None,
        former_oids: &[],
        in_default_offer: true,
    }
}

pub(crate) const fn hybrid(
    family: &'static Family,
    curve: Classical,
    set: &'static str,
    registry: Registry,
    code_point: u16,
) -> Definition {
    Definition {
        classical: Some(curve),
        ..alone(family, set, registry, code_point)
    }
}

pub(crate) const fn classical(
    family: &'static Family,
    classical: Classical,
    name: &'static str,
    code_point: u16,
) -> Definition {
    Definition {
        set: None,
        ..hybrid(family, classical, name, Registry::Iana, code_point).named(name)
    }
}
