//! Handshakes on a clean link.

use serde_json::{Value, json};

use crate::pair::{CLIENT, Pair, SERVER};
use crate::rig::{Rig, VERSIONS, encode, items, presenting};

/// Where a datagram's first record has its handshake type, and then that message's body.
const MESSAGE_TYPE: usize = 13;
const BODY: usize = 25;

/// Runs every row of the table that `wanted` picks, in each version that can carry it.
fn run_table(wanted: impl Fn(&Value) -> bool) {
    let mut rig = Rig::new();
    let table = rig.call("algorithms", json!({}));
    let rows: Vec<_> = items(&table["algorithms"])
        .filter(|row| row["unavailable"].is_null() && wanted(row))
        .collect();
    assert!(!rows.is_empty());
    for row in rows {
        let (kex, signature) = match row["name"].as_str().unwrap() {
            "ffdhe2048" => ("ffdhe2048", "RSA-2048"),
            name if row["kind"] == "kex" => (name, "ECDSA-P256"),
            name => ("X25519", name),
        };
        let setup = rig.mutual_setup("1.2", kex, signature);
        for dtls in items(&row["dtls"]) {
            let case = format!("{dtls} {kex} {signature}");
            let options = json!({"dtls": dtls, "timer_s": 60, "measure_memory": true});
            let mut pair = Pair::run(&mut rig, &setup.clone().both(options));
            pair.assert_works(&case);
            assert_eq!(pair.expiries(), 0, "{case}");
            for side in [CLIENT, SERVER] {
                let negotiated = &pair.last(side)["negotiated"];
                let expected = json!({
                    "dtls": dtls, "kex": kex, "cipher_suite": negotiated["cipher_suite"],
                    "signature": signature, "peer_signature": signature, "peer_verified": true,
                    "resumed": false,
                });
                assert_eq!(negotiated, &expected);
                assert!(pair.sizes(side).iter().all(|&size| size <= 1200), "{case}");
            }
            let carried = ["public_key_bytes", "output_bytes"].map(|f| row[f].as_u64().unwrap());
            assert!(pair.bytes() as u64 > carried.iter().sum(), "{case}");
        }
    }
}

/// Whether its keys or signatures take a good part of a second to make.
fn is_slow(row: &Value) -> bool {
    let name = row["name"].as_str().unwrap();
    name.contains("McEliece") && name != "Classic-McEliece-348864"
        || (name.contains("SPHINCS") || name.contains("SLH-DSA")) && !name.contains("128f")
        || name.starts_with("RSA") && !name.ends_with("2048")
}

#[test]
fn every_quick_algorithm_completes() {
    run_table(|row| !is_slow(row));
}

#[test]
#[ignore = "slow"]
fn every_slow_algorithm_completes() {
    run_table(is_slow);
}

#[test]
fn server_authentication_leaves_the_client_anonymous() {
    let suites = [
        "TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384",
        "TLS_AES_256_GCM_SHA384",
    ];
    for (dtls, suite) in VERSIONS.into_iter().zip(suites) {
        let mut rig = Rig::new();
        let setup = rig.mutual_setup(dtls, "P-384", "ECDSA-P384");
        let setup = setup.server(json!({"verify_peer": false}));
        let mut pair = Pair::run(&mut rig, &setup.both(json!({"signatures": null})));
        pair.assert_works(dtls);
        let expected = |own: Value, peer: Value| {
            json!({
                "dtls": dtls, "kex": "P-384", "cipher_suite": suite, "signature": own,
                "peer_verified": !peer.is_null(), "peer_signature": peer, "resumed": false,
            })
        };
        let (none, p384) = (|| Value::Null, || json!("ECDSA-P384"));
        assert_eq!(pair.last(CLIENT)["negotiated"], expected(none(), p384()));
        assert_eq!(pair.last(SERVER)["negotiated"], expected(p384(), none()));
    }
}

#[test]
fn both_sides_log_the_same_keys() {
    for (dtls, lines) in [("1.2", 1), ("1.3", 5)] {
        let mut rig = Rig::new();
        let setup = rig.setup(dtls, "ML-KEM-768", "ECDSA-P256");
        let pair = Pair::run(&mut rig, &setup);
        let [client, server] = [CLIENT, SERVER].map(|side| {
            let mut log = pair.gathered(side, "keylog");
            log.sort_by_key(Value::to_string);
            log
        });
        assert_eq!(client.len(), lines);
        assert_eq!(client, server);
    }
}

#[test]
fn a_hello_may_span_several_datagrams() {
    for cookie in [false, true] {
        let mut rig = Rig::new();
        let setup = rig.setup("1.3", "SecP384r1MLKEM1024", "ECDSA-P256");
        let mut pair = Pair::run(&mut rig, &setup.both(json!({"mtu": 208, "cookie": cookie})));
        assert!(items(&pair.steps[CLIENT][0]["datagrams"]).count() >= 10);
        assert_eq!(pair.sent.iter().map(|(_, d)| d.len()).max(), Some(208));
        pair.assert_works("fragmented hello");
        assert_eq!(pair.expiries(), 0);
    }
}

#[test]
fn a_dtls13_cookie_comes_in_a_hello_retry_request() {
    // RFC 8446, 4.1.3: this takes the place of the server's random.
    let retry_random = openssl::sha::sha256(b"HelloRetryRequest");
    for cookie in [false, true] {
        let mut rig = Rig::new();
        let setup = rig.setup("1.3", "X25519", "ECDSA-P256");
        let mut pair = Pair::run(&mut rig, &setup.both(json!({"cookie": cookie})));
        assert_eq!(pair.sent[1].1[BODY + 2..][..32] == retry_random, cookie);
        pair.assert_works("cookie");
    }
}

#[test]
fn a_wrong_cookie_is_refused() {
    let mut rig = Rig::new();
    let setup = rig.setup("1.2", "X25519", "ECDSA-P256");
    let pair = Pair::open(&mut rig, &setup.both(json!({"cookie": true})));
    let pair = pair.with_fault(|number, datagram| {
        if number == 1 {
            assert_eq!(datagram[MESSAGE_TYPE], 3, "HelloVerifyRequest");
            *datagram.last_mut().unwrap() ^= 1;
        }
        true
    });
    pair.handshake()
        .assert_refused(SERVER, "cookie mismatch", 40);
}

#[test]
fn tickets_are_sent_only_when_asked_for() {
    for dtls in VERSIONS {
        let mut rig = Rig::new();
        let setup = rig.mutual_setup(dtls, "X25519", "ECDSA-P256");
        let [none, one, two] = [0, 1, 2].map(|tickets| {
            let mut pair = Pair::run(&mut rig, &setup.clone().both(json!({"tickets": tickets})));
            pair.assert_works(dtls);
            assert_eq!(pair.expiries(), 0);
            pair.sizes(SERVER).iter().sum::<usize>()
        });
        // A ticket holds the client's certificate. DTLS 1.2 has room for only one.
        assert!(one > none + 400, "{dtls}");
        assert_eq!(two > one + 400, dtls == "1.3");
    }
}

#[test]
fn the_published_profile_gives_the_published_flights() {
    let mut rig = Rig::new();
    let setup = rig.setup("1.2", "Kyber512", "ECDSA-P256");
    let leaf = rig.issue(
        "ECDSA-P256",
        Some(&setup.authority),
        json!({"minimal": true}),
    );
    let setup = setup
        .both(json!({"cookie": true, "tickets": 1, "signatures": null}))
        .client(json!({"mtu": 65_000, "offer_all_suites": true}))
        .server(presenting(&leaf))
        .server(json!({"mtu": 228}));
    let mut pair = Pair::run(&mut rig, &setup);
    let (client, server) = (pair.sizes(CLIENT), pair.sizes(SERVER));
    // Hamel 2023, figure 5.1, by UDP payload.
    assert_eq!(client, [client[0], client[0] + 20, 870]);
    assert_eq!(server[0], 48);
    assert_eq!(server.iter().max(), Some(&228));
    pair.assert_works("hamel2023");
}

#[test]
fn a_datagram_may_be_larger_than_a_record() {
    for dtls in VERSIONS {
        let mut rig = Rig::new();
        let setup = rig.mutual_setup(dtls, "ML-KEM-1024", "ML-DSA-87");
        let mut chain = vec![setup.client["chain"][0].clone()];
        chain.resize(6, setup.authority["certificate"].clone());
        let setup = setup
            .both(json!({"mtu": 65_000}))
            .client(json!({"chain": chain}));
        let mut pair = Pair::run(&mut rig, &setup);
        assert!(pair.sizes(CLIENT)[1] > 45_000, "{:?}", pair.sizes(CLIENT));
        pair.assert_works(dtls);
        assert_eq!(pair.expiries(), 0);
    }
}

#[test]
fn a_frodokem_ciphertext_fits_one_datagram() {
    let mut rig = Rig::new();
    let setup = rig.setup("1.2", "FrodoKEM-1344-AES", "ECDSA-P521");
    let setup = setup
        .client(json!({"mtu": 65_000}))
        .server(json!({"mtu": 228}));
    let mut pair = Pair::run(&mut rig, &setup);
    // The ciphertext and its length in two records, then ChangeCipherSpec and Finished.
    assert_eq!(pair.sizes(CLIENT)[1..], [21_632 + 2 + 2 * BODY + 14 + 61]);
    pair.assert_works("FrodoKEM-1344");
}

#[test]
fn application_data_never_exceeds_the_mtu() {
    // What a record adds: header, then explicit nonce or inner type, then tag.
    for (dtls, overhead) in [("1.2", 13 + 8 + 16), ("1.3", 5 + 1 + 16)] {
        let mut rig = Rig::new();
        let setup = rig.setup(dtls, "X25519", "ECDSA-P256");
        let mut pair = Pair::run(&mut rig, &setup.both(json!({"mtu": 300})));
        let message = encode(vec![7; 300 - overhead]);
        pair.step(CLIENT, json!({"send": message}));
        pair.settle();
        assert_eq!(pair.sizes(CLIENT).last(), Some(&300));
        assert_eq!(pair.gathered(SERVER, "received"), [json!(message)]);

        let too_long = encode(vec![7; 301 - overhead]);
        let step = json!({"endpoint": "client", "now_us": pair.now_us, "send": too_long});
        pair.rig
            .refuses("step", step, "bad-request", "bytes of application data");
    }
}
