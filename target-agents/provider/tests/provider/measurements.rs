//! Known answers, and the form of timings. How fast anything is belongs to the benchmark.

use std::ffi::{CStr, c_char, c_void};

use aerorig_provider::algorithms::{Algorithm, Kind};
use aerorig_provider::evp::Key;
use aerorig_provider::{Clocks, Error, known_answers, speed};
use foreign_types::ForeignType;

use crate::{Sets, for_each, named};

fn gives_the_known_answers(algorithm: &Algorithm) {
    let answers = known_answers(&algorithm.name).unwrap();
    assert!(answers.passed, "{answers:#?}");
    let least = if algorithm.hybrid { 3 } else { 1 };
    assert!(answers.checks.len() >= least, "{answers:#?}");
}

#[test]
fn every_quick_algorithm_gives_the_known_answers() {
    for_each(Kind::Kex, Sets::Quick, gives_the_known_answers);
    for_each(Kind::Signature, Sets::Quick, gives_the_known_answers);
}

#[test]
#[ignore = "slow"]
fn every_slow_algorithm_gives_the_known_answers() {
    for_each(Kind::Kex, Sets::Slow, gives_the_known_answers);
    for_each(Kind::Signature, Sets::Slow, gives_the_known_answers);
}

#[test]
fn keys_are_random_again_after_known_answers() {
    let next_key = || {
        known_answers("Kyber512").unwrap();
        Key::generate(named("Kyber512").key_type())
            .unwrap()
            .share()
            .unwrap()
    };
    assert_ne!(next_key(), next_key());
}

#[test]
fn each_kind_of_algorithm_is_timed_at_least_once_per_operation() {
    const EXCHANGE: [&str; 3] = ["keygen", "encaps", "decaps"];
    const SIGNATURE: [&str; 3] = ["keygen", "sign", "verify"];
    for (names, operations) in [
        (
            ["X25519", "ffdhe2048", "ML-KEM-768", "P256_HQC-128"],
            EXCHANGE,
        ),
        (
            ["ECDSA-P384", "RSA-2048", "ML-DSA-44", "P256_Falcon-512"],
            SIGNATURE,
        ),
    ] {
        for name in names {
            let result = speed(name, 0.0, Clocks::default()).unwrap();
            let timed: Vec<_> = result
                .operations
                .iter()
                .map(|timing| (timing.operation, timing.iterations))
                .collect();
            assert_eq!(timed, operations.map(|operation| (operation, 1)));
            assert_eq!(result.library, named(name).library);
        }
    }
}

#[test]
fn a_bad_request_for_timings_is_an_error() {
    assert!(matches!(
        speed("Saber", 1.0, Clocks::default()),
        Err(Error::Unknown(_))
    ));
    for seconds in [-1.0, f64::NAN, f64::INFINITY] {
        assert!(matches!(
            speed("X25519", seconds, Clocks::default()),
            Err(Error::Invalid(_))
        ));
    }
}

unsafe extern "C" {
    fn EVP_PKEY_get0_provider(key: *const openssl_sys::EVP_PKEY) -> *const c_void;
    fn OSSL_PROVIDER_get0_name(provider: *const c_void) -> *const c_char;
}

fn runs_in_the_library_that_it_names(algorithm: &Algorithm) {
    let key = Key::generate(algorithm.key_type()).unwrap();
    // SAFETY: the key is live, and a generated key has a provider, which has a name.
    let provider = unsafe {
        CStr::from_ptr(OSSL_PROVIDER_get0_name(EVP_PKEY_get0_provider(
            key.pkey().as_ptr(),
        )))
    };
    assert_eq!(provider == c"aerorig", algorithm.library.contains("liboqs"));
    assert_eq!(
        provider == c"default" || algorithm.hybrid,
        algorithm.library.contains("OpenSSL")
    );
}

#[test]
fn every_algorithm_runs_in_the_library_that_it_names() {
    for_each(Kind::Kex, Sets::Quick, runs_in_the_library_that_it_names);
    for_each(
        Kind::Signature,
        Sets::Quick,
        runs_in_the_library_that_it_names,
    );
}
