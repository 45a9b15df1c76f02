//! RFC 9180's DHKEM: on X25519 from the `hpke` crate, and on X448, which that lacks, from OpenSSL.

use aerorig_liboqs::Secret;
use hpke::kem::X25519HkdfSha256 as X25519;
use hpke::{Deserializable, Kem, Serializable};

use crate::{Invalid, Random, x448};

const X25519_BYTES: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Curve {
    X25519,
    X448,
}

pub enum SecretKey {
    X25519(<X25519 as Kem>::PrivateKey, <X25519 as Kem>::PublicKey),
    X448(x448::Key),
}

impl Curve {
    /// Of a public key, and of an encapsulation.
    pub fn point_bytes(self) -> usize {
        match self {
            Self::X25519 => X25519_BYTES,
            Self::X448 => x448::KEY_BYTES,
        }
    }

    /// Returns a secret key, and its public key.
    pub fn generate(self, random: &mut Random) -> Result<(SecretKey, Vec<u8>), Invalid> {
        match self {
            Self::X25519 => {
                let (secret, public) = X25519::gen_keypair_with_rng(random);
                let bytes = public.to_bytes().to_vec();
                Ok((SecretKey::X25519(secret, public), bytes))
            }
            Self::X448 => {
                let key = x448::Key::generate(random)?;
                let bytes = key.public()?;
                Ok((SecretKey::X448(key), bytes))
            }
        }
    }

    /// `AuthEncap`, or without a sender `Encap`. Returns the shared secret and the encapsulation.
    pub fn encapsulate(
        self,
        sender: Option<&SecretKey>,
        recipient: &[u8],
        random: &mut Random,
    ) -> Result<(Secret, Vec<u8>), Invalid> {
        let sender = match (self, sender) {
            (Self::X25519, None) => None,
            (_, Some(SecretKey::X25519(secret, public))) => Some((secret, public)),
            (Self::X448, None) => return x448::encapsulate(None, recipient, random),
            (_, Some(SecretKey::X448(key))) => {
                return x448::encapsulate(Some(key), recipient, random);
            }
        };
        let recipient = Deserializable::from_bytes(recipient)?;
        let (shared, encapsulation) = X25519::encap_with_rng(&recipient, sender, random)?;
        Ok((shared.0.to_vec().into(), encapsulation.to_bytes().to_vec()))
    }
}

impl SecretKey {
    /// `AuthDecap`, or without a sender `Decap`.
    pub fn decapsulate(
        &self,
        sender: Option<&[u8]>,
        encapsulation: &[u8],
    ) -> Result<Secret, Invalid> {
        match self {
            Self::X25519(secret, _) => {
                let sender = sender.map(Deserializable::from_bytes).transpose()?;
                let encapsulation = Deserializable::from_bytes(encapsulation)?;
                let shared = X25519::decap(secret, sender.as_ref(), &encapsulation)?;
                Ok(shared.0.to_vec().into())
            }
            Self::X448(key) => x448::decapsulate(key, sender, encapsulation),
        }
    }
}
