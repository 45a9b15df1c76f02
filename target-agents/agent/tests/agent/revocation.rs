//! Revocation lists.

use openssl::x509::X509Crl;
use serde_json::{Value, json};

use crate::pair::{CLIENT, Pair, SERVER};
use crate::rig::{DAY, NOW, Rig, VERSIONS, encode};

// Alert descriptions, from RFC 8446, 6.
const CERTIFICATE_REVOKED: u8 = 44;
const CERTIFICATE_EXPIRED: u8 = 45;
const UNKNOWN_CA: u8 = 48;

fn order(authority: &Value, revoked: &Value, next_update: u64) -> Value {
    json!({
        "issuer": {"certificate": authority["certificate"], "key": authority["key"]},
        "certificates": revoked, "this_update": NOW - DAY, "next_update": next_update,
    })
}

fn list(rig: &mut Rig, authority: &Value, revoked: &Value, next_update: u64) -> String {
    let reply = rig.call("revoke", order(authority, revoked, next_update));
    reply["list"].as_str().unwrap().into()
}

fn holding(file: impl AsRef<[u8]>) -> Value {
    json!({"revocation_lists": [encode(file)]})
}

#[test]
fn only_a_listed_certificate_is_refused() {
    for dtls in VERSIONS {
        for signature in ["ECDSA-P256", "ML-DSA-44", "Falcon-512"] {
            let mut rig = Rig::new();
            let setup = rig.mutual_setup(dtls, "ML-KEM-768", signature);
            for (checker, owner) in [(CLIENT, &setup.server), (SERVER, &setup.client)] {
                let list = list(&mut rig, &setup.authority, &owner["chain"], NOW + DAY);
                Pair::run(&mut rig, &setup.clone().both(holding(list))).assert_refused(
                    checker,
                    "certificate revoked",
                    CERTIFICATE_REVOKED,
                );
            }
            let empty = list(&mut rig, &setup.authority, &json!([]), NOW + DAY);
            Pair::run(&mut rig, &setup.both(holding(empty))).assert_works(signature);
        }
    }
}

#[test]
fn a_list_that_is_out_of_date_or_anothers_clears_nobody() {
    let mut rig = Rig::new();
    let setup = rig.setup("1.3", "X25519", "ECDSA-P256");
    let stale = list(&mut rig, &setup.authority, &json!([]), NOW - 1);
    Pair::run(&mut rig, &setup.clone().client(holding(stale))).assert_refused(
        CLIENT,
        "CRL has expired",
        CERTIFICATE_EXPIRED,
    );
    let stranger = rig.authority("ECDSA-P256");
    let anothers = list(&mut rig, &stranger, &json!([]), NOW + DAY);
    Pair::run(&mut rig, &setup.client(holding(anothers))).assert_refused(
        CLIENT,
        "unable to get certificate CRL",
        UNKNOWN_CA,
    );
}

#[test]
fn lists_are_read_as_users_save_them() {
    let mut rig = Rig::new();
    let setup = rig.setup("1.3", "X25519", "ECDSA-P256");
    let stranger = rig.authority("ECDSA-P256");
    let anothers = list(&mut rig, &stranger, &json!([]), NOW + DAY);
    let pem = list(
        &mut rig,
        &setup.authority,
        &setup.server["chain"],
        NOW + DAY,
    );
    let der = X509Crl::from_pem(pem.as_bytes()).unwrap().to_der().unwrap();
    let joined = format!("\u{FEFF}{anothers}{pem}").replace('\n', "\r\n");
    for file in [der, joined.into_bytes()] {
        Pair::run(&mut rig, &setup.clone().client(holding(file))).assert_refused(
            CLIENT,
            "certificate revoked",
            CERTIFICATE_REVOKED,
        );
    }
    let certificate = setup.authority["certificate"].as_str().unwrap().to_owned();
    let fields = setup.clone().client(holding(certificate)).client;
    rig.refuses("open", fields, "bad-request", "neither a PEM nor a DER CRL");
    let fields = order(&stranger, &setup.server["chain"], NOW + DAY);
    rig.refuses("revoke", fields, "bad-request", "that it signed");
}
