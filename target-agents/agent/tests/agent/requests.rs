//! Wrong requests get an error that names the cause, and do no harm.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::pair::{CLIENT, Pair, SERVER};
use crate::rig::{Rig, VERSIONS, encode, merged};

#[test]
fn the_program_answers_every_line_and_ends_with_its_input() {
    let mut agent = Command::new(env!("CARGO_BIN_EXE_aerorig-agent"))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let lines: [&[u8]; 7] = [
        b"\xFF\xFE not text",
        b"[1]",
        br#"{"v":2,"id":3,"cmd":"hello"}"#,
        br#"{"v":1,"cmd":"hello"}"#,
        br#"{"v":1,"id":5,"cmd":"fly"}"#,
        br#"{"v":1,"id":6,"cmd":"hello","extra":0}"#,
        br#"{"v":1,"id":7,"cmd":"hello"}"#,
    ];
    let input = lines.join(&b"\r\n\n"[..]);
    agent.stdin.take().unwrap().write_all(&input).unwrap();
    let output = agent.wait_with_output().unwrap();
    assert!(output.status.success());

    let replies = serde_json::Deserializer::from_slice(&output.stdout).into_iter();
    let replies: Vec<Value> = replies.map(Result::unwrap).collect();
    let outline: Value = replies
        .iter()
        .map(|r| json!([r["id"], r["error"]["kind"]]))
        .collect();
    let bad = "bad-request";
    let expected = json!([
        [null, bad],
        [null, bad],
        [3, "unsupported"],
        [null, bad],
        [5, bad],
        [6, bad],
        [7, null]
    ]);
    assert_eq!(outline, expected);
    assert_eq!(replies[6]["result"]["openssl"], "4.1.0");
}

#[test]
fn open_refuses_wrong_values() {
    let mut rig = Rig::new();
    let setup = rig.setup("1.3", "X25519", "ECDSA-P256");
    let cases = [
        (json!({"mtu": 207}), "mtu must be from 208"),
        (json!({"mtu": 70_000}), "mtu must be from 208"),
        (json!({"dtls": "1.0"}), "expected `1.2` or `1.3`"),
        (json!({"kex": []}), "kex must name"),
        (json!({"kex": ["X25519:P-256"]}), "X25519:P-256"),
        (json!({"kex": ["ML-DSA-44"]}), "ML-DSA-44"),
        (json!({"signatures": []}), "signatures must name"),
        (json!({"signatures": ["\0"]}), "no algorithm"),
        (json!({"cipher_suite": "AES\0"}), "IANA name"),
        (
            json!({"cipher_suite": "TLS_DHE_RSA_WITH_AES_256_GCM_SHA384"}),
            "of DTLS 1.3",
        ),
        (json!({"chain": ["junk"]}), "chain[0] is not"),
        (json!({"trust": [""]}), "trust[0] is not"),
        (json!({"key": "junk"}), "private key"),
        (json!({"key": null}), "given together"),
        (json!({"key": null, "chain": []}), "a server needs"),
        (json!({"shortcuts": {"decoy": "P-521"}}), "decoy"),
        (
            json!({"shortcuts": {"earlier": {"session": "AAAA"}}}),
            "not what `save` gave",
        ),
        (
            json!({"shortcuts": {"earlier": {"ticket_keys": "AAAA"}}}),
            "not what `save` gave",
        ),
        (json!({"key": setup.authority["key"]}), "doesn't belong"),
        (json!({"peer_name": ""}), "peer_name"),
        (json!({"timer_s": 0}), "timer_s must be"),
        (json!({"tickets": 1_000_000}), "tickets must be"),
        (json!({"unix_time": u64::MAX}), "unix_time must be"),
        (json!({"cookies": true}), "unknown field `cookies`"),
    ];
    for (change, words) in cases {
        rig.refuses(
            "open",
            merged(setup.server.clone(), &change),
            "bad-request",
            words,
        );
    }
    let cannot = [
        (json!({"kex": ["secp256k1"]}), "secp256k1"),
        (
            json!({"kex": ["Classic-McEliece-348864"]}),
            "at most 65535 bytes",
        ),
        (json!({"dtls": "1.2", "kex": ["ffdhe2048"]}), "RSA"),
        (
            json!({"dtls": "1.2", "cipher_suite": "TLS_RSA_WITH_AES_256_GCM_SHA384"}),
            "ECDHE",
        ),
    ];
    for (change, words) in cannot {
        rig.refuses(
            "open",
            merged(setup.server.clone(), &change),
            "unsupported",
            words,
        );
    }
    Pair::run(&mut rig, &setup).assert_works("after the refusals");
}

#[test]
fn step_refuses_wrong_values() {
    let mut rig = Rig::new();
    let setup = rig.setup("1.3", "X25519", "ECDSA-P256");
    let mut pair = Pair::open(&mut rig, &setup);
    pair.now_us = 50;
    pair.step(SERVER, json!({}));
    pair.rig
        .refuses("open", setup.client, "bad-request", "already open");
    let cases = [
        (json!({"endpoint": "nobody"}), "no endpoint"),
        (
            json!({"endpoint": "server", "now_us": 49}),
            "now_us must be from 50",
        ),
        (json!({"now_us": u64::MAX}), "now_us must be"),
        (json!({"datagram": "not base64"}), "base64"),
        (json!({"timer_s": -1}), "timer_s must be"),
        (json!({"send": encode("early")}), "before the handshake"),
    ];
    for (change, words) in cases {
        let step = merged(json!({"endpoint": "client", "now_us": 50}), &change);
        pair.rig.refuses("step", step, "bad-request", words);
    }
    let mut pair = pair.handshake();
    assert_eq!(pair.expiries(), 0, "the hello of the refused step was kept");
    pair.assert_works("after the refusals");
}

#[test]
fn other_commands_refuse_wrong_values() {
    let mut rig = Rig::new();
    let order = json!({"algorithm": "ECDSA-P256", "subject": "a", "not_before": 5, "not_after": 9});
    let cases = [
        (json!({"algorithm": "X25519"}), "X25519"),
        (json!({"subject": ""}), "subject must be"),
        (json!({"subject": "a\0b"}), "subject must be"),
        (json!({"subject": "Montréal"}), "DNS name"),
        (json!({"not_after": 4}), "not_after must be"),
        (json!({"not_after": u64::MAX}), "not_after must be"),
        (
            json!({"issuer": {"certificate": "", "key": ""}}),
            "not a PEM certificate",
        ),
    ];
    for (change, words) in cases {
        rig.refuses(
            "issue",
            merged(order.clone(), &change),
            "bad-request",
            words,
        );
    }
    let for_ever = json!({"algorithm": "X25519", "seconds": 1e9});
    rig.refuses("speed", for_ever, "bad-request", "seconds must be");
    rig.refuses(
        "known_answers",
        json!({"algorithm": "Saber"}),
        "bad-request",
        "Saber",
    );
    rig.refuses(
        "reset",
        json!({"seed": "xyz"}),
        "bad-request",
        "hexadecimal",
    );
    rig.refuses(
        "close",
        json!({"endpoint": "a"}),
        "bad-request",
        "no endpoint",
    );
}

#[test]
fn stray_datagrams_are_ignored() {
    for dtls in VERSIONS {
        let mut rig = Rig::new();
        let setup = rig.setup(dtls, "X25519", "ECDSA-P256");
        let mut pair = Pair::run(&mut rig, &setup);
        for stray in [
            vec![],
            vec![22],
            vec![0x2C; 40],
            vec![23; 65_000],
            vec![0; 65_000],
        ] {
            pair.step(CLIENT, json!({"datagram": encode(&stray)}));
            pair.step(SERVER, json!({"datagram": encode(&stray)}));
        }
        pair.assert_works(dtls);
    }
}
