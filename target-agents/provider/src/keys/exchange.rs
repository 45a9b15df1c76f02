//! Key encapsulation. A hybrid's classical ciphertext is an ephemeral Diffie-Hellman share.

use aerorig_liboqs::Kem;

use super::{Key, Layout, post_quantum};
use crate::algorithms::{ClassicalPart, PostQuantum};
use crate::{Error, Result, evp};

impl Key {
    pub fn shared_secret_bytes(&self) -> Result<usize> {
        let classical = self
            .algorithm
            .classical_part
            .map_or(0, |part| part.shared_secret_bytes);
        Ok(classical + self.kem()?.shared_secret_bytes())
    }

    /// Fills both buffers, which must have the algorithm's lengths.
    pub fn encapsulate(&self, ciphertext: &mut [u8], secret: &mut [u8]) -> Result<()> {
        let ciphertext = Layout::of(self.algorithm).split_mut(ciphertext)?;
        let secret = Layout::of_shared_secret(self.algorithm).split_mut(secret)?;
        self.kem()?.encapsulate(
            self.public_halves()?.post_quantum,
            ciphertext.post_quantum,
            secret.post_quantum,
        )?;
        if let Some((part, peer)) = self.classical_half() {
            let ephemeral = evp::Key::generate(part.algorithm.key_type())?;
            fill(ciphertext.classical, &ephemeral.share()?)?;
            fill(secret.classical, &ephemeral.derive(peer)?)?;
        }
        Ok(())
    }

    /// Fills `secret`, which must have the algorithm's length.
    pub fn decapsulate(&self, ciphertext: &[u8], secret: &mut [u8]) -> Result<()> {
        let ciphertext = Layout::of(self.algorithm).split(ciphertext)?;
        let secret = Layout::of_shared_secret(self.algorithm).split_mut(secret)?;
        self.kem()?.decapsulate(
            self.post_quantum_secret()?,
            ciphertext.post_quantum,
            secret.post_quantum,
        )?;
        if let Some((part, own)) = self.classical_half() {
            let peer = evp::Key::from_share(part.algorithm.key_type(), ciphertext.classical, None)?;
            fill(secret.classical, &own.derive(&peer)?)?;
        }
        Ok(())
    }

    fn classical_half(&self) -> Option<(ClassicalPart, &evp::Key<'static>)> {
        self.algorithm.classical_part.zip(self.classical.as_ref())
    }

    fn kem(&self) -> Result<&Kem> {
        match post_quantum(self.algorithm)? {
            PostQuantum::Kem(kem) => Ok(kem),
            PostQuantum::Signer(_) => Err(Error::Invalid("a signature key can't encapsulate")),
        }
    }
}

fn fill(buffer: &mut [u8], bytes: &[u8]) -> Result<()> {
    if buffer.len() != bytes.len() {
        return Err(Error::Invalid("the classical half has the wrong length"));
    }
    buffer.copy_from_slice(bytes);
    Ok(())
}
