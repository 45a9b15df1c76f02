//! Signature keys as SubjectPublicKeyInfo (RFC 5280) and as PKCS #8 (RFC 5208).

use aerorig_liboqs::Secret;
use pkcs8::der::asn1::{AnyRef, BitStringRef, OctetStringRef};
use pkcs8::der::{Decode, Encode};
use pkcs8::{AlgorithmIdentifierRef, ObjectIdentifier, PrivateKeyInfo, SubjectPublicKeyInfoRef};

use super::{Key, Layout, foreign, post_quantum};
use crate::algorithms::Algorithm;
use crate::{Error, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Structure {
    SubjectPublicKeyInfo,
    PrivateKeyInfo,
}

impl Structure {
    pub fn pem_label(self) -> &'static str {
        match self {
            Self::SubjectPublicKeyInfo => "PUBLIC KEY",
            Self::PrivateKeyInfo => "PRIVATE KEY",
        }
    }
}

/// Names both the key and its signatures, and has no parameters.
pub(crate) fn identifier(algorithm: &Algorithm) -> Result<AlgorithmIdentifierRef<'static>> {
    let oid = algorithm
        .oid
        .ok_or(Error::Invalid("this algorithm has no OID"))?;
    let oid = ObjectIdentifier::new(oid).map_err(pkcs8::der::Error::from)?;
    Ok(AlgorithmIdentifierRef {
        oid,
        parameters: None,
    })
}

/// Some libraries write NULL in place of the absent parameters.
fn names(algorithm: &Algorithm, identifier: AlgorithmIdentifierRef) -> bool {
    let mut oids = algorithm.oid.iter().chain(algorithm.definition.former_oids);
    identifier.parameters.is_none_or(AnyRef::is_null)
        && oids.any(|oid| ObjectIdentifier::new(oid) == Ok(identifier.oid))
}

/// Ignores the version, which some libraries set to 2 without the public key that it promises.
fn private_key_info(der: &[u8]) -> Option<(AlgorithmIdentifierRef<'_>, &[u8])> {
    let fields = Vec::<AnyRef>::from_der(der).ok()?;
    let key: OctetStringRef = fields.get(2)?.decode_as().ok()?;
    Some((fields[1].decode_as().ok()?, key.as_bytes()))
}

impl Key {
    pub fn to_der(&self, structure: Structure) -> Result<Secret> {
        let algorithm = identifier(self.algorithm)?;
        Ok(Secret::new(match structure {
            Structure::SubjectPublicKeyInfo => {
                let subject_public_key = BitStringRef::from_bytes(self.public()?)?;
                SubjectPublicKeyInfoRef {
                    algorithm,
                    subject_public_key,
                }
                .to_der()?
            }
            Structure::PrivateKeyInfo => {
                // The private key is an octet string of its own, ending in liboqs's public key.
                let both =
                    Secret::new([&self.private()?, self.public_halves()?.post_quantum].concat());
                let wrapped = Secret::new(OctetStringRef::new(&both)?.to_der()?);
                PrivateKeyInfo::new(algorithm, &wrapped).to_der()?
            }
        }))
    }

    /// Returns `None` if `der` is anything other than this structure for this algorithm, and an
    /// error if it is that but holds a broken key.
    pub fn from_der(
        algorithm: &'static Algorithm,
        structure: Structure,
        der: &[u8],
    ) -> Result<Option<Self>> {
        match structure {
            Structure::SubjectPublicKeyInfo => SubjectPublicKeyInfoRef::from_der(der)
                .ok()
                .filter(|info| names(algorithm, info.algorithm))
                .map(|info| {
                    let bytes = info.subject_public_key.as_bytes();
                    Self::from_public(
                        algorithm,
                        bytes.ok_or(Error::Invalid("the public key isn't whole bytes"))?,
                    )
                }),
            Structure::PrivateKeyInfo => private_key_info(der)
                .filter(|(identifier, _)| names(algorithm, *identifier))
                .map(|(_, wrapped)| Self::from_wrapped(algorithm, wrapped)),
        }
        .transpose()
    }

    fn from_wrapped(algorithm: &'static Algorithm, wrapped: &[u8]) -> Result<Self> {
        let part = post_quantum(algorithm)?;
        if !algorithm.hybrid && wrapped.len() == part.secret_key_bytes() {
            return Self::from_private(algorithm, wrapped, None);
        }
        let Ok(both) = OctetStringRef::from_der(wrapped) else {
            return Self::from_private(algorithm, &foreign::secret_key(algorithm, wrapped)?, None);
        };
        let both = both.as_bytes();
        let halves = Layout::of_private_key(algorithm).split(both)?;
        if halves.post_quantum.len() == part.secret_key_bytes() {
            return Self::from_private(algorithm, both, None);
        }
        let (private, public) = both.split_at(both.len().saturating_sub(part.public_key_bytes()));
        Self::from_private(algorithm, private, Some(public))
    }
}
