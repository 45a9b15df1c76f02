//! All that is known of one algorithm.

use std::collections::BTreeMap;
use std::ffi::CString;
use std::num::NonZero;

use openssl::md::MdRef;
use serde::{Serialize, Serializer};

use super::classical::{Classical, KeyType};
use super::definition::{Definition, Registry};
use super::families::{Kind, SLH_DSA, Standing};
use super::parts::{ClassicalPart, LENGTH_BYTES, PostQuantum, slh_dsa_figures};

/// A DTLS 1.3 key share, and a signature in either version, has a 16-bit length (RFC 8446).
const LONGEST_FIELD_BYTES: usize = u16::MAX as usize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub enum Dtls {
    #[serde(rename = "1.2")]
    V1_2,
    #[serde(rename = "1.3")]
    V1_3,
}

/// Serialises as an entry of the agent's `algorithms` reply.
#[derive(Debug, Serialize)]
pub struct Algorithm {
    pub name: String,
    pub aliases: Vec<String>,
    /// Names of algorithms that this one stands in for, with the label that results must carry.
    pub substitute_aliases: BTreeMap<String, String>,
    pub kind: Kind,
    pub family: &'static str,
    /// The NIST category claimed for the post-quantum part; none if classical or unavailable.
    pub level: Option<u8>,
    /// That of the family, also for a hybrid.
    pub standing: Standing,
    pub note: Option<&'static str>,
    pub post_quantum: bool,
    pub hybrid: bool,
    pub library: String,
    /// The TLS group or signature scheme.
    pub code_point: u16,
    pub code_point_registry: Registry,
    /// What a certificate that it signs names as its signature algorithm.
    pub oid: Option<&'static str>,
    /// As in a key share or a certificate, but for RSA the modulus alone. Zero if unavailable.
    #[serde(serialize_with = "null_if_zero")]
    pub public_key_bytes: usize,
    /// The ciphertext, the answering share or the longest signature. Zero if unavailable.
    #[serde(serialize_with = "null_if_zero")]
    pub output_bytes: usize,
    pub dtls: Vec<Dtls>,
    pub dtls_limit: Option<String>,
    pub unavailable: Option<String>,
    /// What libssl's lists of groups and of signature algorithms call it.
    #[serde(skip)]
    pub tls_name: String,
    #[serde(skip)]
    key_type_name: CString,
    #[serde(skip)]
    pub(crate) definition: &'static Definition,
    #[serde(skip)]
    pub(crate) classical_part: Option<ClassicalPart>,
    #[serde(skip)]
    pub(crate) post_quantum_part: Option<PostQuantum>,
}

impl Algorithm {
    pub(super) fn new(definition: &'static Definition) -> Self {
        let kind = definition.family.kind;
        let mut algorithm = Self {
            name: definition.canonical_name(),
            aliases: definition.aliases(),
            substitute_aliases: definition.substitute_aliases(),
            kind,
            family: definition.family.name,
            level: None,
            standing: definition.family.standing,
            note: definition.family.note,
            post_quantum: definition.set.is_some(),
            hybrid: definition.set.is_some() && definition.classical.is_some(),
            library: library(definition),
            code_point: definition.code_point,
            code_point_registry: definition.registry,
            oid: definition.oid,
            public_key_bytes: 0,
            output_bytes: 0,
            dtls: Vec::new(),
            dtls_limit: None,
            unavailable: None,
            tls_name: definition.libssl_name(),
            key_type_name: key_type_name(definition),
            definition,
            classical_part: None,
            post_quantum_part: None,
        };
        algorithm.unavailable = algorithm.ask_libraries().err();
        (algorithm.dtls, algorithm.dtls_limit) = algorithm.versions();
        algorithm
    }

    /// Its canonical name, its aliases, and the names that it substitutes for.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let others = self.aliases.iter().chain(self.substitute_aliases.keys());
        [&self.name].into_iter().chain(others).map(String::as_str)
    }

    pub fn key_type(&self) -> KeyType<'_> {
        match self.only_classical() {
            Some(classical) => classical.key_type(),
            None => KeyType {
                name: &self.key_type_name,
                group: None,
                bits: None,
            },
        }
    }

    /// The hash to sign with. Post-quantum and hybrid signatures take the message itself.
    pub fn digest(&self) -> Option<&'static MdRef> {
        self.only_classical()?.digest()
    }

    /// The signature schemes that its keys sign under, as a list for libssl.
    pub fn schemes(&self, dtls: Dtls) -> &str {
        match (self.only_classical(), dtls) {
            // In 1.2 these schemes name only the hash, and the list of groups names the curve.
            (Some(Classical::Brainpool256), Dtls::V1_2) => "ecdsa_secp256r1_sha256",
            (Some(Classical::Brainpool384), Dtls::V1_2) => "ecdsa_secp384r1_sha384",
            (Some(Classical::Brainpool512), Dtls::V1_2) => "ecdsa_secp521r1_sha512",
            // Such a key may be tied to one hash.
            (Some(Classical::RsaPss(_)), _) => {
                "rsa_pss_pss_sha256:rsa_pss_pss_sha384:rsa_pss_pss_sha512"
            }
            _ => &self.tls_name,
        }
    }

    pub fn in_default_offer(&self) -> bool {
        self.definition.in_default_offer
    }

    /// The strength that OpenSSL's security levels see: that of the category's AES key or hash.
    pub(crate) fn security_bits(&self) -> u32 {
        match self.level {
            Some(5..) => 256,
            Some(3..) => 192,
            _ => 128,
        }
    }

    fn only_classical(&self) -> Option<Classical> {
        self.definition.classical.filter(|_| !self.post_quantum)
    }

    /// Fills in the parts, the level and the sizes, or says which library lacks what.
    fn ask_libraries(&mut self) -> Result<(), String> {
        if let Some(classical) = self.definition.classical {
            let part = ClassicalPart::new(self.kind, classical).map_err(|error| {
                format!("this build of OpenSSL lacks {}: {error}", classical.label())
            })?;
            self.classical_part = Some(part);
        }
        if self.definition.family == &SLH_DSA {
            let (level, public_key_bytes, output_bytes) = slh_dsa_figures(self.key_type())
                .map_err(|error| format!("this build of OpenSSL lacks {}: {error}", self.name))?;
            self.level = Some(level);
            (self.public_key_bytes, self.output_bytes) = (public_key_bytes, output_bytes);
        } else if let Some(set) = self.definition.set {
            let part = PostQuantum::new(self.kind, set).ok_or_else(|| {
                format!(
                    "liboqs {} has no {set} for this {}-bit {} target",
                    aerorig_liboqs::version(),
                    usize::BITS,
                    std::env::consts::ARCH
                )
            })?;
            self.level = Some(part.level());
            self.public_key_bytes += part.public_key_bytes();
            self.output_bytes += part.output_bytes();
            self.post_quantum_part = Some(part);
        }
        if let Some(part) = self.classical_part {
            let prefix = if self.hybrid && self.kind == Kind::Signature {
                LENGTH_BYTES
            } else {
                0
            };
            self.public_key_bytes += prefix + part.public_key_bytes;
            self.output_bytes += prefix + part.output_bytes;
        }
        Ok(())
    }

    fn versions(&self) -> (Vec<Dtls>, Option<String>) {
        let too_long = |field: &str, bytes: usize| {
            Some(format!(
                "{field} holds at most {LONGEST_FIELD_BYTES} bytes, and {} needs {bytes}",
                self.name
            ))
        };
        if self.output_bytes > LONGEST_FIELD_BYTES {
            (
                Vec::new(),
                too_long("a signature or a ciphertext", self.output_bytes),
            )
        } else if self.kind == Kind::Kex && self.public_key_bytes > LONGEST_FIELD_BYTES {
            (
                vec![Dtls::V1_2],
                too_long("a DTLS 1.3 key share", self.public_key_bytes),
            )
        } else if self.definition.classical == Some(Classical::Secp256k1) {
            (
                vec![Dtls::V1_2],
                Some("version 1.3 dropped secp256k1 (RFC 8446)".to_owned()),
            )
        } else {
            (vec![Dtls::V1_2, Dtls::V1_3], None)
        }
    }
}

/// An unknown size mustn't pass for a measurement.
fn null_if_zero<S: Serializer>(bytes: &usize, serializer: S) -> Result<S::Ok, S::Error> {
    NonZero::new(*bytes).serialize(serializer)
}

fn library(definition: &Definition) -> String {
    // OpenSSL's text goes on with a date.
    let words: Vec<&str> = openssl::version::version().split(' ').take(2).collect();
    let openssl = words.join(" ");
    let liboqs = format!("liboqs {}", aerorig_liboqs::version());
    match (definition.is_provided(), definition.classical) {
        (false, _) => openssl,
        (true, None) => liboqs,
        (true, Some(_)) => format!("{openssl} + {liboqs}"),
    }
}

/// OpenSSL's key types for ML-KEM, its hybrids, ML-DSA and SLH-DSA have our canonical names.
fn key_type_name(definition: &Definition) -> CString {
    let name = match definition.tls_name {
        Some(_) => definition.canonical_name(),
        None => definition.libssl_name(),
    };
    CString::new(name).expect("no name in the table holds a zero byte")
}
