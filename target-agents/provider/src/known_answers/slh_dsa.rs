//! Known answers for SLH-DSA, which only OpenSSL has. `slh_dsa.json` holds them in hexadecimal.

use std::collections::BTreeMap;

use openssl::sha::sha256;
use serde::Deserialize;

use super::Check;
use super::signature::damaged;
use crate::algorithms::Algorithm;
use crate::evp::{Key, Signing, Verifying};
use crate::{Error, Result};

const MISSING: Error = Error::Invalid("slh_dsa.json has no vector for this set");
const MESSAGE: &[u8] = b"known answers";
const SIGNER: &str = "slhdsa-c, as in liboqs 0.16.0";

#[derive(Deserialize)]
struct Vector {
    /// That of the seed and the public key.
    source: String,
    seed: String,
    public_key: String,
    /// Of the deterministic signature of `MESSAGE` that `SIGNER` makes, with an empty context.
    signature_sha256: String,
}

pub fn checks(algorithm: &Algorithm) -> Result<Vec<Check>> {
    let name = &algorithm.name;
    let vectors: BTreeMap<String, Vector> =
        serde_json::from_str(include_str!("slh_dsa.json")).map_err(|_| MISSING)?;
    let vector = vectors.get(name).ok_or(MISSING)?;
    let seed = hex::decode(&vector.seed).map_err(|_| MISSING)?;
    let key = Key::from_seed(algorithm.key_type(), &seed)?;
    let signature = Signing::deterministic(key.pkey())?.sign(MESSAGE)?;
    let accepts = |signature: &[u8]| -> Result<bool> {
        Ok(Verifying::new(key.pkey(), None)?.accepts(MESSAGE, signature))
    };
    Ok(vec![
        Check::new(format!("{name} key generation"), &vector.source, || {
            Ok(hex::encode(key.pkey().raw_public_key()?) == vector.public_key)
        }),
        Check::new(format!("{name} signing and verification"), SIGNER, || {
            Ok(hex::encode(sha256(&signature)) == vector.signature_sha256
                && accepts(&signature)?
                && !accepts(&damaged(&signature))?)
        }),
    ])
}
