//! How a hybrid's two halves share one string of bytes.

use crate::algorithms::{Algorithm, Classical, Kind, LENGTH_BYTES};
use crate::{Error, Result};

const TOO_SHORT: Error = Error::Invalid("a hybrid's half is missing or cut short");

pub(crate) struct Halves<T> {
    /// Empty unless the algorithm is a hybrid.
    pub classical: T,
    pub post_quantum: T,
}

#[derive(Clone, Copy)]
pub(crate) enum Layout {
    /// A classical half of this many bytes, which may be none, and then the other.
    ClassicalFirst(usize),
    /// The other way round, as X25519MLKEM768 has it.
    ClassicalLast(usize),
    /// The classical half's length, that half, and then the other.
    Prefixed,
}

impl Layout {
    /// That of the algorithm's public keys, and of its ciphertexts or signatures.
    pub fn of(algorithm: &Algorithm) -> Self {
        match (algorithm.classical_part, algorithm.kind) {
            (None, _) => Self::ClassicalFirst(0),
            (Some(_), Kind::Signature) => Self::Prefixed,
            (Some(part), Kind::Kex) => Self::ordered(part.algorithm, part.public_key_bytes),
        }
    }

    pub fn of_shared_secret(algorithm: &Algorithm) -> Self {
        algorithm
            .classical_part
            .map_or(Self::ClassicalFirst(0), |part| {
                Self::ordered(part.algorithm, part.shared_secret_bytes)
            })
    }

    pub fn of_private_key(algorithm: &Algorithm) -> Self {
        if algorithm.hybrid {
            Self::Prefixed
        } else {
            Self::ClassicalFirst(0)
        }
    }

    fn ordered(classical: Classical, bytes: usize) -> Self {
        match classical {
            Classical::X25519 => Self::ClassicalLast(bytes),
            _ => Self::ClassicalFirst(bytes),
        }
    }

    /// Allocates once, so that no copy of a secret is left behind.
    pub fn join(self, classical: &[u8], post_quantum: &[u8]) -> Vec<u8> {
        match self {
            Self::ClassicalFirst(_) => [classical, post_quantum].concat(),
            Self::ClassicalLast(_) => [post_quantum, classical].concat(),
            Self::Prefixed => [
                &(classical.len() as u32).to_be_bytes(),
                classical,
                post_quantum,
            ]
            .concat(),
        }
    }

    pub fn split(self, whole: &[u8]) -> Result<Halves<&[u8]>> {
        let (classical, post_quantum) = match self {
            Self::ClassicalFirst(bytes) => whole.split_at_checked(bytes).ok_or(TOO_SHORT)?,
            Self::ClassicalLast(bytes) => {
                let (first, last) =
                    whole.split_at(whole.len().checked_sub(bytes).ok_or(TOO_SHORT)?);
                (last, first)
            }
            Self::Prefixed => {
                let (length, rest) = whole.split_first_chunk::<LENGTH_BYTES>().ok_or(TOO_SHORT)?;
                rest.split_at_checked(u32::from_be_bytes(*length) as usize)
                    .ok_or(TOO_SHORT)?
            }
        };
        Ok(Halves {
            classical,
            post_quantum,
        })
    }

    /// Divides a buffer that is yet to be filled. Only halves of fixed length allow that.
    pub fn split_mut(self, whole: &mut [u8]) -> Result<Halves<&mut [u8]>> {
        let (classical, post_quantum) = match self {
            Self::ClassicalFirst(bytes) => whole.split_at_mut_checked(bytes).ok_or(TOO_SHORT)?,
            Self::ClassicalLast(bytes) => {
                let (first, last) =
                    whole.split_at_mut(whole.len().checked_sub(bytes).ok_or(TOO_SHORT)?);
                (last, first)
            }
            Self::Prefixed => return Err(Error::Invalid("these halves have no fixed lengths")),
        };
        Ok(Halves {
            classical,
            post_quantum,
        })
    }
}
