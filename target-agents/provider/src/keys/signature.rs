//! Signatures. Each half of a hybrid signs the whole message, and both must verify.

use aerorig_liboqs::Signer;
use openssl::md::{Md, MdRef};

use super::{Key, Layout, post_quantum};
use crate::algorithms::PostQuantum;
use crate::evp::{Signing, Verifying};
use crate::{Error, Result};

impl Key {
    pub fn sign(&self, message: &[u8]) -> Result<Vec<u8>> {
        let signer = self.signer()?;
        let mut signature = vec![0; signer.longest_signature_bytes()];
        let length = signer.sign(self.post_quantum_secret()?, message, &mut signature)?;
        signature.truncate(length);
        let Some(key) = &self.classical else {
            return Ok(signature);
        };
        let classical = Signing::new(key.pkey(), Some(classical_digest(signer)))?.sign(message)?;
        Ok(Layout::of(self.algorithm).join(&classical, &signature))
    }

    pub fn verify(&self, message: &[u8], signature: &[u8]) -> Result<()> {
        let signer = self.signer()?;
        let public = self.public_halves()?;
        let signature = Layout::of(self.algorithm).split(signature)?;
        if let Some(key) = &self.classical
            && !Verifying::new(key.pkey(), Some(classical_digest(signer)))?
                .accepts(message, signature.classical)
        {
            return Err(Error::Invalid("the signature's ECDSA half is wrong"));
        }
        Ok(signer.verify(public.post_quantum, message, signature.post_quantum)?)
    }

    fn signer(&self) -> Result<&Signer> {
        match post_quantum(self.algorithm)? {
            PostQuantum::Signer(signer) => Ok(signer),
            PostQuantum::Kem(_) => Err(Error::Invalid("a KEM key can't sign")),
        }
    }
}

/// oqs-provider picks ECDSA's hash by the other half's level, so P-256 may sign with SHA-384.
pub(crate) fn classical_digest(post_quantum: &Signer) -> &'static MdRef {
    match post_quantum.level() {
        ..=1 => Md::sha256(),
        2..=3 => Md::sha384(),
        4.. => Md::sha512(),
    }
}
