//! Certificates and signatures that must be refused.

use openssl::hash::MessageDigest;
use openssl::pkey::PKey;
use openssl::x509::extension::SubjectAlternativeName;
use openssl::x509::{X509, X509Name};
use serde_json::{Value, json};

use crate::pair::{CLIENT, Pair, SERVER};
use crate::rig::{DAY, NOW, Rig, VERSIONS, items, presenting};

// Alert descriptions, from RFC 8446, 6.
const HANDSHAKE_FAILURE: u8 = 40;
const BAD_CERTIFICATE: u8 = 42;
const UNSUPPORTED_CERTIFICATE: u8 = 43;
const CERTIFICATE_EXPIRED: u8 = 45;
const UNKNOWN_CA: u8 = 48;
const DECRYPT_ERROR: u8 = 51;
const CERTIFICATE_REQUIRED: u8 = 116;

const SIGNATURE: &str = "ML-DSA-44";

/// Has each side in turn, in both versions, present what `make` issues under the authority.
fn assert_refused(reason: &str, alert: u8, make: impl Fn(&mut Rig, &Value) -> Value) {
    for dtls in VERSIONS {
        let mut rig = Rig::new();
        let setup = rig.mutual_setup(dtls, "ML-KEM-768", SIGNATURE);
        let setup = setup.both(json!({"peer_name": "ground.test"}));
        let good = presenting(&rig.issue(SIGNATURE, Some(&setup.authority), json!({})));
        let setup = setup.both(good);
        Pair::run(&mut rig, &setup).assert_works("the control");

        let bad = make(&mut rig, &setup.authority);
        Pair::run(&mut rig, &setup.clone().server(bad.clone()))
            .assert_refused(CLIENT, reason, alert);
        Pair::run(&mut rig, &setup.client(bad)).assert_refused(SERVER, reason, alert);
    }
}

fn leaf_with(changes: Value) -> impl Fn(&mut Rig, &Value) -> Value {
    move |rig, authority| presenting(&rig.issue(SIGNATURE, Some(authority), changes.clone()))
}

#[test]
fn an_unknown_authority() {
    let reason = "certificate verify failed: unable to get local issuer certificate";
    assert_refused(reason, UNKNOWN_CA, |rig, _| {
        let stranger = rig.authority(SIGNATURE);
        presenting(&rig.issue(SIGNATURE, Some(&stranger), json!({})))
    });
}

#[test]
fn an_expired_certificate() {
    let expired = leaf_with(json!({"not_after": NOW - 1}));
    assert_refused("has expired", CERTIFICATE_EXPIRED, expired);
}

#[test]
fn a_certificate_that_is_not_yet_valid() {
    let early = leaf_with(json!({"not_before": NOW + 60}));
    assert_refused("not yet valid", BAD_CERTIFICATE, early);
}

#[test]
fn a_wrong_name() {
    for minimal in [false, true] {
        let other = leaf_with(json!({"subject": "other.test", "minimal": minimal}));
        assert_refused("hostname mismatch", BAD_CERTIFICATE, other);
    }
}

#[test]
fn a_minimal_certificate_is_known_by_its_common_name() {
    for dtls in VERSIONS {
        let mut rig = Rig::new();
        let setup = rig.setup(dtls, "X25519", SIGNATURE);
        let minimal = leaf_with(json!({"minimal": true}))(&mut rig, &setup.authority);
        Pair::run(&mut rig, &setup.server(minimal)).assert_works(dtls);
    }
}

#[test]
fn a_common_name_that_the_alternative_names_contradict() {
    assert_refused("hostname mismatch", BAD_CERTIFICATE, |rig, authority| {
        let leaf = rig.issue(
            SIGNATURE,
            Some(authority),
            json!({"subject": "ground.fake"}),
        );
        let pem = |issued: &Value, field: &str| issued[field].as_str().unwrap().as_bytes().to_vec();
        let original = X509::from_pem(&pem(&leaf, "certificate")).unwrap();
        let mut name = X509Name::builder().unwrap();
        name.append_entry_by_text("CN", "ground.test").unwrap();

        let mut forged = X509::builder().unwrap();
        forged.set_version(2).unwrap();
        forged.set_subject_name(&name.build()).unwrap();
        forged.set_issuer_name(original.issuer_name()).unwrap();
        forged.set_not_before(original.not_before()).unwrap();
        forged.set_not_after(original.not_after()).unwrap();
        forged.set_pubkey(&original.public_key().unwrap()).unwrap();
        let names = SubjectAlternativeName::new()
            .dns("ground.fake")
            .build(&forged.x509v3_context(None, None));
        forged.append_extension(names.unwrap()).unwrap();
        let signer = PKey::private_key_from_pem(&pem(authority, "key")).unwrap();
        forged.sign(&signer, MessageDigest::null()).unwrap();
        let certificate = String::from_utf8(forged.build().to_pem().unwrap()).unwrap();
        json!({"chain": [certificate], "key": leaf["key"]})
    });
}

#[test]
fn a_leaf_that_signs_another() {
    assert_refused("invalid CA certificate", UNKNOWN_CA, |rig, authority| {
        let parent = json!({"subject": "parent.test", "minimal": true});
        let parent = rig.issue(SIGNATURE, Some(authority), parent);
        let leaf = rig.issue(SIGNATURE, Some(&parent), json!({}));
        json!({"chain": [leaf["certificate"], parent["certificate"]], "key": leaf["key"]})
    });
}

#[test]
fn a_certificate_for_another_purpose() {
    let for_signing_certificates = leaf_with(json!({"ca": true}));
    assert_refused("purpose", UNSUPPORTED_CERTIFICATE, for_signing_certificates);
}

#[test]
fn a_missing_client_certificate() {
    for (dtls, alert) in [("1.2", HANDSHAKE_FAILURE), ("1.3", CERTIFICATE_REQUIRED)] {
        let mut rig = Rig::new();
        let setup = rig.setup(dtls, "X25519", SIGNATURE);
        let pair = Pair::run(&mut rig, &setup.server(json!({"verify_peer": true})));
        pair.assert_refused(SERVER, "did not return a certificate", alert);
    }
}

#[test]
fn certificates_expire_on_the_rigs_clock() {
    let mut rig = Rig::new();
    let setup = rig.setup("1.3", "X25519", "ECDSA-P256");
    let mut pair = Pair::open(&mut rig, &setup);
    pair.now_us = (DAY + 1) * 1_000_000;
    pair.handshake()
        .assert_refused(CLIENT, "has expired", CERTIFICATE_EXPIRED);
}

#[test]
fn only_the_given_chain_is_sent() {
    for dtls in VERSIONS {
        let mut rig = Rig::new();
        let setup = rig.setup(dtls, "X25519", "ECDSA-P256");
        let middle = json!({"subject": "Middle CA", "ca": true});
        let middle = rig.issue(SIGNATURE, Some(&setup.authority), middle);
        let leaf = rig.issue("ECDSA-P256", Some(&middle), json!({}));
        let trust = json!({"trust": [setup.authority["certificate"], middle["certificate"]]});
        let setup = setup.server(presenting(&leaf)).server(trust);
        Pair::run(&mut rig, &setup).assert_refused(CLIENT, "local issuer", UNKNOWN_CA);

        let chain = json!({"chain": [leaf["certificate"], middle["certificate"]]});
        Pair::run(&mut rig, &setup.server(chain)).assert_works(dtls);
    }
}

#[test]
fn an_unverified_peer_is_reported_as_such() {
    let mut rig = Rig::new();
    let setup = rig.setup("1.3", "X25519", "ECDSA-P256");
    let pair = Pair::run(&mut rig, &setup.client(json!({"verify_peer": false})));
    assert_eq!(pair.last(CLIENT)["negotiated"]["peer_verified"], false);
}

/// The first algorithm of each signature family, and its first hybrid.
fn one_of_each_family(rig: &mut Rig) -> Vec<String> {
    let table = rig.call("algorithms", json!({}));
    let mut seen = std::collections::HashSet::new();
    items(&table["algorithms"])
        .filter(|row| row["kind"] == "signature" && row["unavailable"].is_null())
        .filter(|row| seen.insert((&row["family"], &row["hybrid"])))
        .map(|row| row["name"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn a_wrong_signature_on_a_certificate_in_each_family() {
    let mut rig = Rig::new();
    for signature in one_of_each_family(&mut rig) {
        let setup = rig.setup("1.2", "X25519", &signature);
        let leaf = X509::from_pem(setup.server["chain"][0].as_str().unwrap().as_bytes()).unwrap();
        let signature_bytes = leaf.signature().len();
        // A hybrid has its classical half first, so these spoil one half each.
        for from_end in [signature_bytes - 20, 20] {
            let mut der = leaf.to_der().unwrap();
            let position = der.len() - from_end;
            der[position] ^= 1;
            let pem = String::from_utf8(X509::from_der(&der).unwrap().to_pem().unwrap()).unwrap();
            for dtls in VERSIONS {
                let setup = setup.clone().both(json!({"dtls": dtls}));
                let pair = Pair::run(&mut rig, &setup.server(json!({"chain": [pem]})));
                pair.assert_refused(CLIENT, "certificate signature failure", DECRYPT_ERROR);
            }
        }
    }
}

#[test]
fn a_wrong_signature_on_the_key_exchange_in_each_family() {
    const SERVER_HELLO_DONE_RECORD_BYTES: usize = 25;
    let mut rig = Rig::new();
    for signature in one_of_each_family(&mut rig) {
        let setup = rig.setup("1.2", "ML-KEM-512", &signature);
        let setup = setup.both(json!({"mtu": 65_000}));
        rig.reset("01");
        let mut control = Pair::run(&mut rig, &setup);
        let end_of_flight = control
            .sent
            .iter()
            .rposition(|(side, _)| *side == CLIENT)
            .unwrap()
            - 1;
        control.assert_works(&signature);
        drop(control);

        rig.reset("01");
        let pair = Pair::open(&mut rig, &setup).with_fault(|number, datagram| {
            if number == end_of_flight {
                let position = datagram.len() - SERVER_HELLO_DONE_RECORD_BYTES - 20;
                datagram[position] ^= 1;
            }
            true
        });
        pair.handshake()
            .assert_refused(CLIENT, "bad signature", DECRYPT_ERROR);
    }
}
