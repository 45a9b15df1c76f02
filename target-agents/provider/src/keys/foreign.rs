//! Private keys as Bouncy Castle and the draft-uni-qsckeys encodings write them: a sequence that
//! has a field for each piece of the key.

use aerorig_liboqs::Secret;
use pkcs8::der::asn1::{AnyRef, BitStringRef};
use pkcs8::der::{Decode, Tag, Tagged};

use super::post_quantum;
use crate::algorithms::Algorithm;
use crate::{Error, Result};

/// liboqs's secret key, which is the first pieces in order. The public ones after them are left.
pub fn secret_key(algorithm: &Algorithm, der: &[u8]) -> Result<Secret> {
    const UNKNOWN: Error = Error::Invalid("the private key is in a layout that isn't known");
    let length = post_quantum(algorithm)?.secret_key_bytes();
    // Room for all of it at once, so that no copy of a secret is left behind.
    let mut secret = Secret::new(Vec::with_capacity(der.len() + 1));
    // Falcon's starts with 5 and the logarithm of its degree (its specification, 3.11.5).
    match algorithm.definition.set {
        Some("Falcon-512") => secret.push(0x59),
        Some("Falcon-1024") => secret.push(0x5A),
        _ => {}
    }
    for field in Vec::<AnyRef>::from_der(der).map_err(|_| UNKNOWN)? {
        match field.tag() {
            _ if secret.len() == length => break,
            Tag::Integer => {} // The version.
            Tag::OctetString => secret.extend(field.value()),
            Tag::BitString => secret.extend(field.decode_as::<BitStringRef>()?.raw_bytes()),
            _ => return Err(UNKNOWN),
        }
    }
    Ok(secret)
}
