//! The first entry of a submission's response file, made again and compared with liboqs's hash.

use std::array;

use aerorig_liboqs::random::with_stream;
use aerorig_liboqs::{KEM_KNOWN_ANSWERS, Kem, KeyPair, SIGNATURE_KNOWN_ANSWERS, Signer};
use openssl::sha::Sha256;

use super::Check;
use super::generators::{SEED_BYTES, Seed, stream};
use crate::Result;

const MESSAGE_BYTES: usize = 33;

pub struct KemEntry {
    pub check: Check,
    pub pair: KeyPair,
    pub ciphertext: Vec<u8>,
    pub secret: Vec<u8>,
}

pub struct SignatureEntry {
    pub check: Check,
    pub pair: KeyPair,
    pub message: [u8; MESSAGE_BYTES],
    pub signature: Vec<u8>,
}

pub fn kem_entry(set: &str, kem: &Kem) -> Result<KemEntry> {
    let (seed, _) = inputs(set);
    let mut ciphertext = vec![0; kem.ciphertext_bytes()];
    let mut secret = vec![0; kem.shared_secret_bytes()];
    let pair = with_stream(stream(set, &seed), || {
        let pair = kem.generate()?;
        kem.encapsulate(&pair.public, &mut ciphertext, &mut secret)
            .and(Ok(pair))
    })?;
    let mut response = Response::new(&seed);
    response.bytes("pk", &pair.public);
    response.bytes("sk", &pair.secret);
    response.bytes("ct", &ciphertext);
    response.bytes("ss", &secret);
    let check = response.check(set, "key generation and encapsulation", KEM_KNOWN_ANSWERS);
    Ok(KemEntry {
        check,
        pair,
        ciphertext,
        secret,
    })
}

pub fn signature_entry(set: &str, signer: &Signer) -> Result<SignatureEntry> {
    let (seed, message) = inputs(set);
    let mut signature = vec![0; signer.longest_signature_bytes()];
    let (length, pair) = with_stream(stream(set, &seed), || {
        let pair = signer.generate()?;
        signer
            .sign(&pair.secret, &message, &mut signature)
            .map(|length| (length, pair))
    })?;
    signature.truncate(length);
    let signed = signed_message(set, &message, &signature);
    let mut response = Response::new(&seed);
    response.number("mlen", message.len());
    response.bytes("msg", &message);
    response.bytes("pk", &pair.public);
    response.bytes("sk", &pair.secret);
    response.number("smlen", signed.len());
    response.bytes("sm", &signed);
    let check = response.check(set, "key generation and signing", SIGNATURE_KNOWN_ANSWERS);
    Ok(SignatureEntry {
        check,
        pair,
        message,
        signature,
    })
}

pub fn source() -> String {
    format!("liboqs {}, tests/KATs", aerorig_liboqs::version())
}

/// The entry's seed and message, which come from a stream seeded with 0, 1, 2 and so on.
fn inputs(set: &str) -> (Seed, [u8; MESSAGE_BYTES]) {
    let mut draw = stream(set, &array::from_fn(|index| index as u8));
    let (mut seed, mut message) = ([0; SEED_BYTES], [0; MESSAGE_BYTES]);
    draw(&mut seed);
    draw(&mut message);
    (seed, message)
}

/// Each submission joins a message and its signature in its own way.
fn signed_message(set: &str, message: &[u8], signature: &[u8]) -> Vec<u8> {
    const FALCON_NONCE_BYTES: usize = 40;
    if set.starts_with("Falcon")
        && let Some((header, rest)) = signature.split_first()
        && let Some((nonce, value)) = rest.split_at_checked(FALCON_NONCE_BYTES)
    {
        // Here the header's high half is 2 and not 3. Its low half is the degree's logarithm.
        let header = [0x20 | (header & 0x0F)];
        let length = (1 + value.len() as u16).to_be_bytes();
        [&length, nonce, message, &header, value].concat()
    } else if set.starts_with("OV") {
        [message, signature].concat()
    } else {
        [signature, message].concat()
    }
}

/// The hash of a response file's text.
struct Response(Sha256);

impl Response {
    fn new(seed: &Seed) -> Self {
        let mut response = Self(Sha256::new());
        response.number("count", 0);
        response.bytes("seed", seed);
        response
    }

    fn number(&mut self, name: &str, value: usize) {
        self.0.update(format!("{name} = {value}\n").as_bytes());
    }

    fn bytes(&mut self, name: &str, value: &[u8]) {
        self.0
            .update(format!("{name} = {}\n", hex::encode_upper(value)).as_bytes());
    }

    fn check(self, set: &str, operations: &str, published: &str) -> Check {
        let published: serde_json::Value = serde_json::from_str(published).unwrap_or_default();
        Check::new(format!("{set} {operations} in liboqs"), &source(), || {
            Ok(published[set]["single"] == hex::encode(self.0.finish()))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Kyber-512 and ML-KEM-512 have the same sizes, so only the values can tell them apart.
    #[test]
    fn another_algorithm_does_not_give_the_answers() {
        let kyber = Kem::new("Kyber512").unwrap();
        assert!(kem_entry("Kyber512", &kyber).unwrap().check.passed);
        assert!(!kem_entry("ML-KEM-512", &kyber).unwrap().check.passed);
        assert!(!kem_entry("unpublished", &kyber).unwrap().check.passed);
    }
}
