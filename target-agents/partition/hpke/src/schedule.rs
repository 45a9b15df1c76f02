//! RFC 9180's key schedule and AEAD, as the `hpke` crate has them.
//!
//! That crate wants a KEM's sizes as types, and has no type for sizes such as 4,429. So the KEM is
//! run first, and the crate is given a stand-in that hands over the secret under the KEM's own id.

use hpke::aead::ChaCha20Poly1305;
use hpke::hybrid_array::sizes::U32;
use hpke::kdf::Kdf;
use hpke::kem::SharedSecret;
use hpke::rand_core::CryptoRng;
use hpke::{Deserializable, HpkeError, OpModeR, OpModeS, Serializable};
use subtle::{Choice, ConstantTimeEq};
use zeroize::Zeroizing;

use crate::{Invalid, Mode, Random};

pub const SHARED_SECRET_BYTES: usize = 32;

type Outcome = Result<Vec<u8>, Invalid>;

/// Each takes the KEM's shared secret, and then the plaintext or the ciphertext.
pub struct Schedule {
    pub seal: fn(Mode, &[u8], &[u8], &mut Random) -> Outcome,
    pub open: fn(Mode, &[u8], &[u8]) -> Outcome,
}

impl Schedule {
    pub const fn of<const KEM_ID: u16, K: Kdf>() -> Self {
        Self {
            seal: seal::<KEM_ID, K>,
            open: open::<KEM_ID, K>,
        }
    }
}

fn seal<const KEM_ID: u16, K: Kdf>(
    mode: Mode,
    shared: &[u8],
    plaintext: &[u8],
    random: &mut Random,
) -> Outcome {
    let mode = match mode {
        Mode::Base => OpModeS::Base,
        Mode::Auth => OpModeS::Auth(Default::default()),
    };
    let shared = Agreed::from_bytes(shared)?;
    let (_, ciphertext) = hpke::single_shot_seal_with_rng::<ChaCha20Poly1305, K, StandIn<KEM_ID>>(
        &mode, &shared, b"", plaintext, b"", random,
    )?;
    Ok(ciphertext)
}

fn open<const KEM_ID: u16, K: Kdf>(mode: Mode, shared: &[u8], ciphertext: &[u8]) -> Outcome {
    let mode = match mode {
        Mode::Base => OpModeR::Base,
        Mode::Auth => OpModeR::Auth(Agreed::default()),
    };
    let (shared, unused) = (Agreed::from_bytes(shared)?, Agreed::default());
    Ok(hpke::single_shot_open::<
        ChaCha20Poly1305,
        K,
        StandIn<KEM_ID>,
    >(&mode, &shared, &unused, b"", ciphertext, b"")?)
}

/// The shared secret, in the place of the recipient's key. Elsewhere it is zeros, and unused.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Agreed(Zeroizing<[u8; SHARED_SECRET_BYTES]>);

struct StandIn<const KEM_ID: u16>;

impl<const KEM_ID: u16> hpke::Kem for StandIn<KEM_ID> {
    type PublicKey = Agreed;
    type PrivateKey = Agreed;
    type EncappedKey = Agreed;
    type NSecret = U32;
    const KEM_ID: u16 = KEM_ID;

    fn sk_to_pk(_: &Agreed) -> Agreed {
        unreachable!("the key schedule derives no key")
    }

    fn derive_keypair(_: &[u8]) -> (Agreed, Agreed) {
        unreachable!("the key schedule derives no key")
    }

    fn encap_with_rng(
        shared: &Agreed,
        _: Option<(&Agreed, &Agreed)>,
        _: &mut impl CryptoRng,
    ) -> Result<(SharedSecret<Self>, Agreed), HpkeError> {
        Ok((SharedSecret(shared.to_bytes()), Agreed::default()))
    }

    fn decap(
        shared: &Agreed,
        _: Option<&Agreed>,
        _: &Agreed,
    ) -> Result<SharedSecret<Self>, HpkeError> {
        Ok(SharedSecret(shared.to_bytes()))
    }
}

impl Serializable for Agreed {
    type OutputSize = U32;

    fn write_exact(&self, buffer: &mut [u8]) {
        buffer.copy_from_slice(&*self.0);
    }
}

impl Deserializable for Agreed {
    fn from_bytes(bytes: &[u8]) -> Result<Self, HpkeError> {
        let bytes = bytes.try_into().map_err(|_| HpkeError::ValidationError)?;
        Ok(Self(Zeroizing::new(bytes)))
    }
}

impl ConstantTimeEq for Agreed {
    fn ct_eq(&self, other: &Self) -> Choice {
        self.0.ct_eq(&*other.0)
    }
}
