//! A handshake uses what both sides were told to use, or fails.

use serde_json::json;

use crate::pair::{CLIENT, Pair, SERVER};
use crate::rig::{Rig, VERSIONS};

const HANDSHAKE_FAILURE: u8 = 40;
const ILLEGAL_PARAMETER: u8 = 47;

#[test]
fn a_dtls12_server_never_falls_back_to_the_certificates_curve() {
    let mut rig = Rig::new();
    let setup = rig.mutual_setup("1.2", "ML-KEM-768", "ECDSA-P384");
    for offer in ["P-384", "ML-KEM-512"] {
        let pair = Pair::run(&mut rig, &setup.clone().client(json!({"kex": [offer]})));
        pair.assert_refused(SERVER, "no shared cipher", HANDSHAKE_FAILURE);
    }
}

#[test]
fn a_dtls12_client_never_falls_back_to_the_certificates_curve() {
    let mut rig = Rig::new();
    let setup = rig.setup("1.2", "ML-KEM-768", "ECDSA-P384");
    let pair = Pair::run(&mut rig, &setup.server(json!({"kex": ["P-384"]})));
    pair.assert_refused(CLIENT, "wrong curve", ILLEGAL_PARAMETER);
}

#[test]
fn a_client_that_offers_every_suite_still_insists_on_its_own() {
    let others = [
        ("1.2", "ffdhe2048", "TLS_DHE_RSA_WITH_AES_256_GCM_SHA384"),
        ("1.2", "X25519", "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256"),
        ("1.3", "X25519", "TLS_CHACHA20_POLY1305_SHA256"),
    ];
    let mut rig = Rig::new();
    let setup = rig.setup("1.2", "X25519", "RSA-2048");
    for (dtls, kex, suite) in others {
        let other = json!({"kex": [kex], "cipher_suite": suite});
        let setup = setup.clone().both(json!({"dtls": dtls}));
        let setup = setup
            .client(json!({"offer_all_suites": true}))
            .server(other.clone());
        let offering_both = setup.clone().client(json!({"kex": ["X25519", "P-256"]}));
        let pair = Pair::run(&mut rig, &offering_both);
        assert_eq!(pair.last(CLIENT)["state"], "failed", "{suite}");
        drop(pair);

        let mut pair = Pair::run(&mut rig, &setup.client(other));
        pair.assert_works(suite);
        assert_eq!(pair.last(CLIENT)["negotiated"]["cipher_suite"], suite);
    }
}

#[test]
fn a_later_choice_of_key_exchange_is_reported_as_it_is() {
    for dtls in VERSIONS {
        let mut rig = Rig::new();
        let setup = rig.setup(dtls, "ML-KEM-768", "ECDSA-P384");
        let setup = setup.client(json!({"kex": ["P-384", "ML-KEM-768"]}));
        let mut pair = Pair::run(&mut rig, &setup);
        pair.assert_works(dtls);
        assert_eq!(pair.last(CLIENT)["negotiated"]["kex"], "ML-KEM-768");
    }
}

#[test]
fn dtls13_fails_without_a_common_key_exchange() {
    let mut rig = Rig::new();
    let setup = rig.setup("1.3", "ML-KEM-768", "ECDSA-P384");
    let pair = Pair::run(&mut rig, &setup.client(json!({"kex": ["P-384"]})));
    pair.assert_refused(SERVER, "no suitable key share", HANDSHAKE_FAILURE);
}

#[test]
fn a_signature_that_was_not_offered_is_not_used() {
    for dtls in VERSIONS {
        let mut rig = Rig::new();
        let setup = rig.mutual_setup(dtls, "P-384", "ECDSA-P384");
        let post_quantum_only = json!({"signatures": ["ML-DSA-65"]});
        for setup in [
            setup.clone().client(post_quantum_only.clone()),
            setup.server(post_quantum_only),
        ] {
            let pair = Pair::run(&mut rig, &setup);
            assert_eq!(pair.last(CLIENT)["state"], "failed");
            assert_eq!(pair.last(SERVER)["state"], "failed");
        }
    }
}

#[test]
fn versions_never_mix() {
    for [client, server] in [["1.2", "1.3"], ["1.3", "1.2"]] {
        let mut rig = Rig::new();
        let setup = rig.setup(client, "X25519", "ECDSA-P256");
        let pair = Pair::run(&mut rig, &setup.server(json!({"dtls": server})));
        assert_eq!(pair.last(CLIENT)["state"], "failed");
        assert_eq!(pair.last(SERVER)["state"], "failed");
    }
}
