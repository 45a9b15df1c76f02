//! Key exchanges, called as libssl calls them.

use aerorig_provider::algorithms::{Algorithm, Kind};
use aerorig_provider::evp::{Decapsulator, Encapsulation, Encapsulator, Key};

use crate::{Sets, flipped, for_each, named, wrong_lengths};

const P256_POINT_BYTES: usize = 65;

fn encapsulate_to(algorithm: &Algorithm, key: &Key) -> Encapsulation {
    let peer = Key::from_share(algorithm.key_type(), &key.share().unwrap(), None).unwrap();
    Encapsulator::new(&peer).unwrap().encapsulate().unwrap()
}

fn round_trip(algorithm: &Algorithm) {
    let key = Key::generate(algorithm.key_type()).unwrap();
    let share = key.share().unwrap();
    assert_eq!(share.len(), algorithm.public_key_bytes);
    if !algorithm.post_quantum {
        let other = Key::generate(algorithm.key_type()).unwrap();
        let peer = Key::from_share(algorithm.key_type(), &share, None).unwrap();
        assert_eq!(other.derive(&peer).unwrap(), key.derive(&other).unwrap());
        return;
    }
    let sent = encapsulate_to(algorithm, &key);
    assert_eq!(sent.ciphertext.len(), algorithm.output_bytes);
    let mut decapsulator = Decapsulator::new(&key).unwrap();
    assert_eq!(
        decapsulator.decapsulate(&sent.ciphertext).unwrap(),
        sent.secret
    );

    // In a hybrid, the two ends of the ciphertext belong to different halves.
    for index in [1, sent.ciphertext.len() - 20] {
        let found = decapsulator.decapsulate(&flipped(&sent.ciphertext, index));
        assert!(
            !found.is_ok_and(|secret| secret == sent.secret),
            "byte {index} made no difference"
        );
    }
    for ciphertext in wrong_lengths(&sent.ciphertext) {
        assert!(decapsulator.decapsulate(&ciphertext).is_err());
    }
    for share in wrong_lengths(&share) {
        assert!(Key::from_share(algorithm.key_type(), &share, None).is_err());
    }
}

#[test]
fn every_quick_exchange_agrees_and_refuses_damage() {
    for_each(Kind::Kex, Sets::Quick, round_trip);
}

#[test]
#[ignore = "slow"]
fn every_slow_exchange_agrees_and_refuses_damage() {
    for_each(Kind::Kex, Sets::Slow, round_trip);
}

#[test]
fn a_hybrid_share_whose_point_is_off_the_curve_is_refused() {
    let algorithm = named("P256_Kyber512");
    let share = Key::generate(algorithm.key_type())
        .unwrap()
        .share()
        .unwrap();
    let damaged = flipped(&share, P256_POINT_BYTES - 1);
    assert!(Key::from_share(algorithm.key_type(), &damaged, None).is_err());
}

#[test]
fn an_x25519_half_that_would_give_a_secret_of_zeros_is_refused() {
    let algorithm = named("X25519MLKEM768");
    let key = Key::generate(algorithm.key_type()).unwrap();
    let mut ciphertext = encapsulate_to(algorithm, &key).ciphertext;
    *ciphertext.last_chunk_mut().unwrap() = [0; 32];
    assert!(
        Decapsulator::new(&key)
            .unwrap()
            .decapsulate(&ciphertext)
            .is_err()
    );
}

#[test]
fn an_ml_kem_key_with_a_coefficient_out_of_range_is_refused() {
    let algorithm = named("ML-KEM-768");
    let mut share = Key::generate(algorithm.key_type())
        .unwrap()
        .share()
        .unwrap();
    share[..2].fill(0xFF);
    let peer = Key::from_share(algorithm.key_type(), &share, None).unwrap();
    assert!(Encapsulator::new(&peer).unwrap().encapsulate().is_err());
}

#[test]
fn a_public_key_cannot_decapsulate() {
    let algorithm = named("Kyber512");
    let key = Key::generate(algorithm.key_type()).unwrap();
    let public = Key::from_share(algorithm.key_type(), &key.share().unwrap(), None).unwrap();
    let ciphertext = encapsulate_to(algorithm, &key).ciphertext;
    let error = Decapsulator::new(&public)
        .unwrap()
        .decapsulate(&ciphertext)
        .unwrap_err();
    assert!(
        error.to_string().contains("there is no private key"),
        "{error}"
    );
}
