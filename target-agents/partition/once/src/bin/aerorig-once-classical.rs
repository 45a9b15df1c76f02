//! The baseline suite, straight from the `hpke` crate. Through the partition's library it would link
//! liboqs and OpenSSL too, and the hybrids would seem to add no memory.

use std::process::ExitCode;

use aerorig_once::{Operation, Outcome, run};
use chacha20::ChaCha20Rng as Random;
use hpke::aead::ChaCha20Poly1305 as Aead;
use hpke::kdf::HkdfSha256 as Kdf;
use hpke::kem::X25519HkdfSha256 as X25519;
use hpke::rand_core::SeedableRng;
use hpke::{Deserializable, Kem, OpModeR, OpModeS, Serializable};

const ENCAPSULATION_BYTES: usize = 32;

fn work(suite: &str, operation: Operation) -> Outcome {
    if suite != "X25519" {
        return Err("this program has X25519 alone".into());
    }
    Ok(match operation {
        Operation::Setup { seed } => {
            let (secret, _) = X25519::gen_keypair_with_rng(&mut Random::from_seed(seed));
            secret.to_bytes().to_vec()
        }
        Operation::Public { own } => {
            let public = X25519::sk_to_pk(&Deserializable::from_bytes(own)?);
            public.to_bytes().to_vec()
        }
        Operation::Seal {
            own,
            peer,
            plaintext,
            seed,
        } => {
            let secret = Deserializable::from_bytes(own)?;
            let public = X25519::sk_to_pk(&secret);
            let (encapsulation, ciphertext) = hpke::single_shot_seal_with_rng::<Aead, Kdf, X25519>(
                &OpModeS::Auth((secret, public)),
                &Deserializable::from_bytes(peer)?,
                b"",
                plaintext,
                b"",
                &mut Random::from_seed(seed),
            )?;
            [&encapsulation.to_bytes()[..], &ciphertext].concat()
        }
        Operation::Open { own, peer, sealed } => {
            let (encapsulation, ciphertext) = sealed
                .split_at_checked(ENCAPSULATION_BYTES)
                .ok_or("the message is cut short")?;
            hpke::single_shot_open::<Aead, Kdf, X25519>(
                &OpModeR::Auth(Deserializable::from_bytes(peer)?),
                &Deserializable::from_bytes(own)?,
                &Deserializable::from_bytes(encapsulation)?,
                b"",
                ciphertext,
                b"",
            )?
        }
    })
}

fn main() -> ExitCode {
    run(work)
}
