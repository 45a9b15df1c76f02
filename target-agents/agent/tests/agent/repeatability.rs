//! A seed fixes every byte.

use openssl::sha::sha256;
use serde_json::json;

use crate::pair::Pair;
use crate::rig::{Rig, VERSIONS, encode};

fn transcript(rig: &mut Rig, dtls: &str, kex: &str, signature: &str) -> Vec<(usize, Vec<u8>)> {
    let setup = rig.mutual_setup(dtls, kex, signature);
    let mut pair = Pair::run(rig, &setup.both(json!({"cookie": true, "tickets": 1})));
    pair.assert_works(kex);
    pair.sent.clone()
}

#[test]
fn a_seed_gives_the_same_bytes_whatever_ran_before() {
    for dtls in VERSIONS {
        for (kex, signature) in [
            ("SecP256r1MLKEM768", "ML-DSA-44"),
            ("P-384", "ECDSA-P384"),
            ("P256_HQC-128", "P256_Falcon-512"),
            ("ffdhe2048", "RSA-2048"),
        ] {
            let mut rig = Rig::new();
            let first = transcript(&mut rig, dtls, kex, signature);

            let left_open = rig.setup("1.3", "X25519", "ECDSA-P256");
            rig.call("open", left_open.client);
            rig.call("step", json!({"endpoint": "client", "now_us": 5_000_000}));
            rig.reset("07");
            assert!(
                transcript(&mut rig, dtls, kex, signature) == first,
                "{dtls} {kex}"
            );
        }
    }
}

/// Figures that users have published must come out again from their seeds.
#[test]
fn a_seed_gives_the_bytes_of_the_first_release() {
    for (dtls, kex, signature, expected) in [
        (
            "1.3",
            "FrodoKEM-640-SHAKE",
            "SPHINCS+-SHAKE-128f-simple",
            "Z+eJJNzJ3mrwbhHO",
        ),
        ("1.3", "ML-KEM-768", "MAYO-1", "2ORAF3HhUlFnEhFt"),
        ("1.2", "Kyber512", "Falcon-512", "dSj20WQWlqTm/wov"),
    ] {
        let mut rig = Rig::new();
        let setup = rig.mutual_setup(dtls, kex, signature);
        let pair = Pair::run(&mut rig, &setup.both(json!({"signatures": null})));
        let bytes: Vec<u8> = pair
            .sent
            .iter()
            .flat_map(|(_, sent)| sent.clone())
            .collect();
        assert_eq!(encode(&sha256(&bytes)[..12]), expected, "{kex}");
    }
}

#[test]
fn other_seeds_and_no_seed_give_other_bytes() {
    let mut rig = Rig::new();
    let mut seen = Vec::new();
    for seed in [json!("07"), json!("08"), json!(null), json!(null)] {
        rig.call("reset", json!({"seed": seed}));
        let transcript = transcript(&mut rig, "1.3", "X25519", "ECDSA-P256");
        assert!(!seen.contains(&transcript[0]), "{seed}");
        seen.push(transcript[0].clone());
    }
}

#[test]
fn timing_and_known_answers_leave_the_stream_alone() {
    let mut rig = Rig::new();
    let first = transcript(&mut rig, "1.3", "X25519", "ECDSA-P256");
    rig.reset("07");
    let speed = rig.call("speed", json!({"algorithm": "Kyber512", "seconds": 0}));
    assert_eq!(speed["operations"][1]["operation"], "encaps");
    let answers = rig.call("known_answers", json!({"algorithm": "P256_Falcon-512"}));
    assert_eq!(answers["passed"], true);
    assert!(transcript(&mut rig, "1.3", "X25519", "ECDSA-P256") == first);
}

#[test]
fn measuring_memory_changes_no_byte() {
    let [plain, measured] = [false, true].map(|measure| {
        let mut rig = Rig::new();
        let setup = rig.setup("1.3", "ML-KEM-768", "ML-DSA-44");
        Pair::run(&mut rig, &setup.both(json!({"measure_memory": measure})))
            .sent
            .clone()
    });
    assert!(plain == measured);
}
