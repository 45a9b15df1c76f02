//! Known answers for key exchanges.

use openssl::lib_ctx::LibCtx;

use super::Check;
use super::classical::Agreement;
use super::published::{self, KemEntry};
use crate::Result;
use crate::algorithms::{Algorithm, PostQuantum};
use crate::evp::{Decapsulator, Encapsulator, Generator, Key};
use crate::keys::Layout;

pub fn checks(algorithm: &Algorithm) -> Result<Vec<Check>> {
    let mut checks = Vec::new();
    let mut agreement = None;
    if let Some(classical) = algorithm.definition.classical {
        checks.push(agreement.insert(Agreement::of(classical)?).check(classical));
    }
    if let (Some(set), Some(PostQuantum::Kem(kem))) =
        (algorithm.definition.set, &algorithm.post_quantum_part)
    {
        let entry = published::kem_entry(set, kem)?;
        let whole = check_decapsulation(algorithm, &entry, agreement.as_ref());
        checks.extend([entry.check, whole]);
        if algorithm.definition.tls_name.is_some() {
            checks.push(check_against_openssl(algorithm));
        }
    }
    Ok(checks)
}

/// The provider, given each half's published key and ciphertext, finds both published secrets.
fn check_decapsulation(
    algorithm: &Algorithm,
    entry: &KemEntry,
    agreement: Option<&Agreement>,
) -> Check {
    let source = match agreement {
        Some(agreement) => format!("{}; {}", published::source(), agreement.source),
        None => published::source(),
    };
    Check::new(
        format!(
            "{} decapsulation through OpenSSL's interface",
            algorithm.name
        ),
        &source,
        || {
            let (own_share, private, peer_share, secret) = match agreement {
                Some(vector) => (
                    vector.key()?.share()?,
                    &vector.private_key[..],
                    &vector.peer_share[..],
                    &vector.secret[..],
                ),
                None => Default::default(),
            };
            let public = Layout::of(algorithm).join(&own_share, &entry.pair.public);
            let private = Layout::of_private_key(algorithm).join(private, &entry.pair.secret);
            let key = Key::from_parts(algorithm.key_type(), &public, &private, None)?;
            let ciphertext = Layout::of(algorithm).join(peer_share, &entry.ciphertext);
            let found = Decapsulator::new(&key)?.decapsulate(&ciphertext)?;
            Ok(*found == Layout::of_shared_secret(algorithm).join(secret, &entry.secret))
        },
    )
}

/// Each implementation encapsulates to the other. That also checks the order of a hybrid's halves.
fn check_against_openssl(algorithm: &Algorithm) -> Check {
    Check::new(
        format!("{} exchange in both directions", algorithm.name),
        "OpenSSL's own implementation",
        || {
            // A new library context has only OpenSSL's own provider.
            let openssl = LibCtx::new()?;
            let key_type = algorithm.key_type();
            let mut agreed = true;
            for (receiver, sender) in [(None, Some(&*openssl)), (Some(&*openssl), None)] {
                let key = Generator::new(key_type, receiver)?.generate()?;
                let sent = Encapsulator::new(&Key::from_share(key_type, &key.share()?, sender)?)?
                    .encapsulate()?;
                agreed &= Decapsulator::new(&key)?.decapsulate(&sent.ciphertext)? == sent.secret;
            }
            Ok(agreed)
        },
    )
}
