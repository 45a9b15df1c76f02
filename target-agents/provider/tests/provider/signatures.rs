//! Signatures, right and wrong.

use aerorig_provider::algorithms::{Algorithm, Kind};
use aerorig_provider::evp::{Key, Signing, Verifying};
use openssl::md::Md;

use crate::{Sets, flipped, for_each, named, wrong_lengths};

const MESSAGE: &[u8] = b"CLIMB TO FL350";

fn sign(algorithm: &Algorithm, key: &Key, message: &[u8]) -> Vec<u8> {
    Signing::new(key.pkey(), algorithm.digest())
        .unwrap()
        .sign(message)
        .unwrap()
}

fn accepts(algorithm: &Algorithm, key: &Key, message: &[u8], signature: &[u8]) -> bool {
    Verifying::new(key.pkey(), algorithm.digest())
        .unwrap()
        .accepts(message, signature)
}

/// A hybrid signature's ECDSA half, with its length in front, and its other half.
fn halves(signature: &[u8]) -> (&[u8], &[u8]) {
    signature.split_at(4 + u32::from_be_bytes(*signature.first_chunk().unwrap()) as usize)
}

fn only_the_right_signature_passes(algorithm: &Algorithm) {
    let key = Key::generate(algorithm.key_type()).unwrap();
    let signature = sign(algorithm, &key, MESSAGE);
    assert!(accepts(algorithm, &key, MESSAGE, &signature));
    assert_eq!(key.pkey().size(), algorithm.output_bytes);
    assert!(signature.len() <= algorithm.output_bytes);

    assert!(!accepts(algorithm, &key, b"DESCEND TO FL100", &signature));
    assert!(!accepts(
        algorithm,
        &key,
        MESSAGE,
        &flipped(&signature, signature.len() / 2)
    ));
    for signature in wrong_lengths(&signature) {
        assert!(!accepts(algorithm, &key, MESSAGE, &signature));
    }
    let stranger = Key::generate(algorithm.key_type()).unwrap();
    assert!(!accepts(algorithm, &stranger, MESSAGE, &signature));

    if algorithm.hybrid {
        let forged = sign(algorithm, &stranger, MESSAGE);
        let (right, wrong) = (halves(&signature), halves(&forged));
        for (case, parts) in [
            ("only ECDSA is right", [right.0, wrong.1]),
            ("only the post-quantum half is right", [wrong.0, right.1]),
            ("ECDSA stands alone", [right.0, &[]]),
            ("ECDSA is empty", [&[0; 4], right.1]),
            ("the post-quantum half stands alone", [&[], right.1]),
            ("ECDSA's length is absurd", [&[0xFF; 4], &signature[4..]]),
        ] {
            assert!(
                !accepts(algorithm, &key, MESSAGE, &parts.concat()),
                "accepted where {case}"
            );
        }
    }
}

#[test]
fn every_quick_scheme_rejects_wrong_and_half_right_signatures() {
    for_each(
        Kind::Signature,
        Sets::Quick,
        only_the_right_signature_passes,
    );
}

#[test]
#[ignore = "slow"]
fn every_slow_scheme_rejects_wrong_and_half_right_signatures() {
    for_each(Kind::Signature, Sets::Slow, only_the_right_signature_passes);
}

#[test]
fn a_digest_is_refused_and_not_ignored() {
    let key = Key::generate(named("Falcon-512").key_type()).unwrap();
    assert!(Signing::new(key.pkey(), Some(Md::sha256())).is_err());
}
