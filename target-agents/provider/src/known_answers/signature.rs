//! Known answers for signatures.

use aerorig_liboqs::Signer;

use super::classical::check_verification;
use super::published::{self, SignatureEntry};
use super::{Check, slh_dsa};
use crate::Result;
use crate::algorithms::{Algorithm, Classical, PostQuantum, SLH_DSA};
use crate::evp::{Key, Signing, Verifying};
use crate::keys::{Layout, classical_digest};

pub fn checks(algorithm: &Algorithm) -> Result<Vec<Check>> {
    if algorithm.definition.family == &SLH_DSA {
        return slh_dsa::checks(algorithm);
    }
    let mut checks = Vec::new();
    if let Some(classical) = algorithm.definition.classical {
        checks.push(check_verification(classical)?);
        if !algorithm.hybrid {
            checks.push(check_classical_signing(algorithm, classical));
        }
    }
    if let (Some(set), Some(PostQuantum::Signer(signer))) =
        (algorithm.definition.set, &algorithm.post_quantum_part)
    {
        let entry = published::signature_entry(set, signer)?;
        let mut whole = vec![check_whole(algorithm, signer, &entry)];
        if !algorithm.definition.is_provided() {
            whole.push(check_openssl_signing(algorithm, signer, &entry));
        }
        checks.push(entry.check);
        checks.extend(whole);
    }
    Ok(checks)
}

/// These signatures are random, so no vector fixes them. The verifier that passed one judges them.
fn check_classical_signing(algorithm: &Algorithm, classical: Classical) -> Check {
    const MESSAGE: &[u8] = b"known answers";
    // A larger RSA key would take a board minutes to make.
    let key_type = classical.at_most(2048).key_type();
    let size = match key_type.bits {
        Some(bits) if key_type != algorithm.key_type() => format!(" at {bits} bits"),
        _ => String::new(),
    };
    let name = format!("{} key generation and signing{size}", algorithm.name);
    Check::new(name, "the verifier of the check before", || {
        let key = Key::generate(key_type)?;
        let signature = Signing::new(key.pkey(), algorithm.digest())?.sign(MESSAGE)?;
        Ok(Verifying::new(key.pkey(), algorithm.digest())?.accepts(MESSAGE, &signature))
    })
}

/// Whatever a handshake would call accepts the published signature, and not with a bit changed.
/// A hybrid's ECDSA half is signed afresh, since it must cover the same message.
fn check_whole(algorithm: &Algorithm, signer: &Signer, entry: &SignatureEntry) -> Check {
    let name = format!(
        "{} verification through OpenSSL's interface",
        algorithm.name
    );
    Check::new(name, &published::source(), || {
        let (mut share, mut private, mut classical) = Default::default();
        if let Some(curve) = algorithm.definition.classical {
            let key = Key::generate(curve.key_type())?;
            (share, private) = (key.share()?, key.pkey().private_key_to_der()?);
            classical =
                Signing::new(key.pkey(), Some(classical_digest(signer)))?.sign(&entry.message)?;
        }
        let layout = Layout::of(algorithm);
        let private = Layout::of_private_key(algorithm).join(&private, &entry.pair.secret);
        let key = Key::from_parts(
            algorithm.key_type(),
            &layout.join(&share, &entry.pair.public),
            &private,
            None,
        )?;
        let accepts = |classical: &[u8], post_quantum: &[u8]| -> Result<bool> {
            Ok(Verifying::new(key.pkey(), None)?
                .accepts(&entry.message, &layout.join(classical, post_quantum)))
        };
        Ok(accepts(&classical, &entry.signature)?
            && !accepts(&classical, &damaged(&entry.signature))?
            && !(algorithm.hybrid && accepts(&damaged(&classical), &entry.signature)?))
    })
}

/// Where OpenSSL's own implementation signs handshakes, liboqs accepts what it signs.
fn check_openssl_signing(algorithm: &Algorithm, signer: &Signer, entry: &SignatureEntry) -> Check {
    Check::new(
        format!("{} signing in OpenSSL", algorithm.name),
        "liboqs's implementation",
        || {
            let key = Key::from_parts(
                algorithm.key_type(),
                &entry.pair.public,
                &entry.pair.secret,
                None,
            )?;
            let signature = Signing::new(key.pkey(), None)?.sign(&entry.message)?;
            Ok(signer
                .verify(&entry.pair.public, &entry.message, &signature)
                .is_ok())
        },
    )
}

pub fn damaged(signature: &[u8]) -> Vec<u8> {
    let mut damaged = signature.to_vec();
    damaged[signature.len() / 2] ^= 1;
    damaged
}
