//! The one or two primitives that an algorithm is made of, with the sizes that the libraries give.

use aerorig_liboqs::{Kem, KeyPair, Signer};

use super::classical::{Classical, KeyType};
use super::families::Kind;
use crate::evp::Key;
use crate::{Error, Result};

/// In a hybrid signature or its key, the classical half follows a big-endian length of this size.
pub(crate) const LENGTH_BYTES: usize = size_of::<u32>();

#[derive(Debug)]
pub(crate) enum PostQuantum {
    Kem(Kem),
    Signer(Signer),
}

impl PostQuantum {
    /// Returns `None` if this build of liboqs lacks the set.
    pub fn new(kind: Kind, set: &str) -> Option<Self> {
        match kind {
            Kind::Kex => Kem::new(set).map(Self::Kem),
            Kind::Signature => Signer::new(set).map(Self::Signer),
        }
    }

    pub fn level(&self) -> u8 {
        match self {
            Self::Kem(kem) => kem.level(),
            Self::Signer(signer) => signer.level(),
        }
    }

    pub fn public_key_bytes(&self) -> usize {
        match self {
            Self::Kem(kem) => kem.public_key_bytes(),
            Self::Signer(signer) => signer.public_key_bytes(),
        }
    }

    pub fn secret_key_bytes(&self) -> usize {
        match self {
            Self::Kem(kem) => kem.secret_key_bytes(),
            Self::Signer(signer) => signer.secret_key_bytes(),
        }
    }

    pub fn output_bytes(&self) -> usize {
        match self {
            Self::Kem(kem) => kem.ciphertext_bytes(),
            Self::Signer(signer) => signer.longest_signature_bytes(),
        }
    }

    pub fn generate(&self) -> Result<KeyPair> {
        Ok(match self {
            Self::Kem(kem) => kem.generate()?,
            Self::Signer(signer) => signer.generate()?,
        })
    }
}

/// An SLH-DSA set's level, and the bytes of its public key and of its signature.
///
/// OpenSSL tells them only of a key. Making one is slow, but any bytes of the right length do.
pub(crate) fn slh_dsa_figures(key_type: KeyType) -> Result<(u8, usize, usize)> {
    // FIPS 205, table 2.
    const LEVELS: [(u8, usize); 3] = [(1, 32), (3, 48), (5, 64)];
    let mut figures = LEVELS.iter().filter_map(|&(level, bytes)| {
        let key = Key::from_public(key_type, &vec![0; bytes]).ok()?;
        Some((level, bytes, key.pkey().size()))
    });
    figures.next().ok_or(Error::Invalid("it takes no such key"))
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct ClassicalPart {
    pub algorithm: Classical,
    pub public_key_bytes: usize,
    /// A share, or the longest signature.
    pub output_bytes: usize,
    pub shared_secret_bytes: usize,
}

impl ClassicalPart {
    /// Draws no random bytes, so a seeded run doesn't depend on when the table is first read.
    pub fn new(kind: Kind, algorithm: Classical) -> Result<Self> {
        let (bits, longest_signature) = match algorithm.key_type().bits {
            Some(bits) => (bits as usize, bits as usize / 8),
            None => {
                let parameters = Key::parameters(algorithm.key_type())?;
                (parameters.pkey().bits() as usize, parameters.pkey().size())
            }
        };
        let element_bytes = bits.div_ceil(8);
        let public_key_bytes = if algorithm.key_type().name == c"EC" {
            // SEC 1's uncompressed point: a marker and two coordinates.
            1 + 2 * element_bytes
        } else {
            element_bytes
        };
        let output_bytes = match kind {
            Kind::Kex => public_key_bytes,
            Kind::Signature => longest_signature,
        };
        Ok(Self {
            algorithm,
            public_key_bytes,
            output_bytes,
            shared_secret_bytes: element_bytes,
        })
    }
}
