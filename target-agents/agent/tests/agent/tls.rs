//! TLS, stepped with pieces of its stream. The rig's own tests run it over TCP.

use serde_json::{Value, json};

use crate::pair::{CLIENT, Pair, SERVER};
use crate::rig::{Rig, Setup, VERSIONS, encode, items};

fn over_tls(setup: Setup) -> Setup {
    setup.both(json!({"protocol": "tls", "mtu": null}))
}

#[test]
fn each_family_completes_in_each_version_that_can_carry_it() {
    let mut rig = Rig::new();
    let table = rig.call("algorithms", json!({}));
    let row = |name: &str| {
        let found = items(&table["algorithms"]).find(|row| row["name"] == name);
        found.unwrap_or_else(|| panic!("no {name}")).clone()
    };
    for (kex, signature) in [
        ("X25519", "Ed25519"),
        ("ffdhe2048", "RSA-2048"),
        ("ML-KEM-512", "ML-DSA-44"),
        ("X25519MLKEM768", "Falcon-512"),
        ("FrodoKEM-640-AES", "MAYO-1"),
        ("Classic-McEliece-348864", "ECDSA-P256"),
    ] {
        let setup = over_tls(rig.mutual_setup("1.2", kex, signature));
        for version in items(&row(kex)["dtls"]) {
            let mut pair = Pair::run(&mut rig, &setup.clone().both(json!({"dtls": version})));
            pair.assert_works(&format!("{version} {kex} {signature}"));
            assert_eq!(pair.sent[0].1[..2], [22, 3], "a TLS handshake record");
            for side in [CLIENT, SERVER] {
                let negotiated = &pair.last(side)["negotiated"];
                let got = ["dtls", "kex", "peer_signature"].map(|field| &negotiated[field]);
                assert_eq!(got, [version, &json!(kex), &json!(signature)]);
                assert_eq!(pair.last(side)["deadline_us"], Value::Null);
            }
        }
    }
}

#[test]
fn a_hello_may_come_a_byte_at_a_time() {
    let mut rig = Rig::new();
    for version in VERSIONS {
        let setup = over_tls(rig.setup(version, "X25519", "ECDSA-P256"));
        let mut pair = Pair::open(&mut rig, &setup).with_fault(|number, _| number > 0);
        pair.step(CLIENT, json!({}));
        for byte in pair.sent[0].1.clone() {
            pair.step(SERVER, json!({"datagram": encode([byte])}));
        }
        pair.settle();
        pair.assert_works(version);
    }
}

#[test]
fn what_is_for_dtls_is_refused() {
    let mut rig = Rig::new();
    let setup = over_tls(rig.setup("1.3", "X25519", "ECDSA-P256"));
    for option in [
        json!({"mtu": 1200}),
        json!({"cookie": true}),
        json!({"timer_s": 5}),
    ] {
        let server = setup.clone().server(option).server;
        rig.refuses("open", server, "bad-request", "are for DTLS");
    }
    let huge = setup.client(json!({"kex": ["Classic-McEliece-348864"]}));
    rig.refuses("open", huge.client, "unsupported", "TLS 1.3 can't carry");
}
