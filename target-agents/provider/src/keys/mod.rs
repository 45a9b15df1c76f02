//! The provider's keys, post-quantum or hybrid, and what they do. Nothing here is unsafe.
//!
//! Hybrids are laid out as oqs-provider lays them out, since they use its code points and OIDs.

pub mod der;
mod exchange;
mod foreign;
mod layout;
mod signature;

use aerorig_liboqs::Secret;
use openssl::pkey::PKey;

pub(crate) use layout::{Halves, Layout};
pub(crate) use signature::classical_digest;

use crate::algorithms::{Algorithm, PostQuantum};
use crate::{Error, Result, evp};

#[derive(Clone)]
pub(crate) struct Key {
    pub algorithm: &'static Algorithm,
    /// Both halves, as they are sent. Empty until the key has a public part.
    public: Vec<u8>,
    /// A hybrid's classical half, which is private if the whole is.
    classical: Option<evp::Key<'static>>,
    post_quantum_secret: Option<Secret>,
}

impl Key {
    pub fn empty(algorithm: &'static Algorithm) -> Self {
        Self {
            algorithm,
            public: Vec::new(),
            classical: None,
            post_quantum_secret: None,
        }
    }

    pub fn generate(algorithm: &'static Algorithm) -> Result<Self> {
        let classical = algorithm
            .classical_part
            .map(|part| evp::Key::generate(part.algorithm.key_type()))
            .transpose()?;
        let pair = post_quantum(algorithm)?.generate()?;
        Self::assemble(algorithm, classical, Some(pair.public), pair.secret)
    }

    pub fn from_public(algorithm: &'static Algorithm, public: &[u8]) -> Result<Self> {
        if public.len() != algorithm.public_key_bytes {
            return Err(Error::Invalid("the public key has the wrong length"));
        }
        let halves = Layout::of(algorithm).split(public)?;
        if halves.post_quantum.len() != post_quantum(algorithm)?.public_key_bytes() {
            return Err(Error::Invalid(
                "the public key's halves have the wrong lengths",
            ));
        }
        let classical = algorithm
            .classical_part
            .map(|part| evp::Key::from_share(part.algorithm.key_type(), halves.classical, None))
            .transpose()?;
        Ok(Self {
            public: public.to_vec(),
            classical,
            ..Self::empty(algorithm)
        })
    }

    /// From what [`Self::private`] gives, and the public key that liboqs can't derive from it.
    /// Without that, the key has no public part.
    pub fn from_private(
        algorithm: &'static Algorithm,
        private: &[u8],
        post_quantum_public: Option<&[u8]>,
    ) -> Result<Self> {
        let halves = Layout::of_private_key(algorithm).split(private)?;
        let part = post_quantum(algorithm)?;
        if halves.post_quantum.len() != part.secret_key_bytes()
            || post_quantum_public.is_some_and(|public| public.len() != part.public_key_bytes())
        {
            return Err(Error::Invalid("the private key has the wrong length"));
        }
        let classical = algorithm
            .classical_part
            .map(|part| {
                let key = PKey::private_key_from_der(halves.classical)?;
                let key = evp::Key::from(key);
                // Reading its share as one of this curve refuses a key of any other.
                evp::Key::from_share(part.algorithm.key_type(), &key.share()?, None).and(Ok(key))
            })
            .transpose()?;
        let secret = Secret::new(halves.post_quantum.to_vec());
        Self::assemble(
            algorithm,
            classical,
            post_quantum_public.map(Vec::from),
            secret,
        )
    }

    fn assemble(
        algorithm: &'static Algorithm,
        classical: Option<evp::Key<'static>>,
        post_quantum_public: Option<Vec<u8>>,
        secret: Secret,
    ) -> Result<Self> {
        let public = match (&classical, post_quantum_public) {
            (Some(key), Some(public)) => Layout::of(algorithm).join(&key.share()?, &public),
            (_, public) => public.unwrap_or_default(),
        };
        Ok(Self {
            algorithm,
            public,
            classical,
            post_quantum_secret: Some(secret),
        })
    }

    pub fn has_public(&self) -> bool {
        !self.public.is_empty()
    }

    pub fn has_private(&self) -> bool {
        self.post_quantum_secret.is_some()
    }

    pub fn public(&self) -> Result<&[u8]> {
        self.has_public()
            .then_some(&self.public[..])
            .ok_or(Error::Invalid("there is no public key"))
    }

    /// liboqs's secret key; in a hybrid, after the classical key's DER.
    pub fn private(&self) -> Result<Secret> {
        let classical = self
            .classical
            .as_ref()
            .map(|key| key.pkey().private_key_to_der())
            .transpose()?;
        let classical = Secret::new(classical.unwrap_or_default());
        Ok(Secret::new(
            Layout::of_private_key(self.algorithm).join(&classical, self.post_quantum_secret()?),
        ))
    }

    fn public_halves(&self) -> Result<Halves<&[u8]>> {
        Layout::of(self.algorithm).split(self.public()?)
    }

    fn post_quantum_secret(&self) -> Result<&Secret> {
        self.post_quantum_secret
            .as_ref()
            .ok_or(Error::Invalid("there is no private key"))
    }
}

fn post_quantum(algorithm: &Algorithm) -> Result<&PostQuantum> {
    algorithm
        .post_quantum_part
        .as_ref()
        .ok_or(Error::Invalid("liboqs lacks this algorithm"))
}
