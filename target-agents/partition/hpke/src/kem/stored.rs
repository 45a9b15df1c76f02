//! A key pair as bytes, so that a program can seal or open without making post-quantum keys first.
//! The partition never calls this: its keys don't leave it.

use aerorig_liboqs::{Kem, Secret, Signer};
use hpke::rand_core::SeedableRng;

use super::{Akem, KeyPair, split};
use crate::{Invalid, Random};

impl Akem {
    /// Gives the seed, the public key, and the secret keys of the KEM and the signature.
    pub fn generate_stored(&self, seed: [u8; 32]) -> Result<Secret, Invalid> {
        let pair = self.generate(&mut Random::from_seed(seed))?;
        let parts = [&seed[..], &pair.public, &pair.decapsulation, &pair.signing];
        Ok(parts.concat().into())
    }

    /// The classical key is the first that the seed gives, and is derived again.
    pub fn restore(&self, stored: &[u8]) -> Result<KeyPair, Invalid> {
        let (seed, rest) = stored.split_first_chunk().ok_or(Invalid)?;
        let [_, kem, signature] = self.sizes(Kem::secret_key_bytes, Signer::secret_key_bytes);
        let public = self.key_sizes().iter().sum();
        let [public, decapsulation, signing] = split(rest, [public, kem, signature])?;
        Ok(KeyPair {
            public: public.into(),
            classical: self.curve.generate(&mut Random::from_seed(*seed))?.0,
            decapsulation: decapsulation.to_vec().into(),
            signing: signing.to_vec().into(),
        })
    }
}
