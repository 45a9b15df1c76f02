//! Users' own certificates and keys.

use openssl::pkey::{PKey, Private};
use openssl::symm::Cipher;
use openssl::x509::X509;
use serde_json::{Value, json};

use crate::pair::Pair;
use crate::rig::{DAY, NOW, Rig, encode};

fn text<'a>(issued: &'a Value, field: &str) -> &'a str {
    issued[field].as_str().unwrap()
}

fn der(issued: &Value) -> Vec<u8> {
    let certificate = X509::from_pem(text(issued, "certificate").as_bytes());
    certificate.unwrap().to_der().unwrap()
}

fn key(issued: &Value) -> PKey<Private> {
    PKey::private_key_from_pem(text(issued, "key").as_bytes()).unwrap()
}

fn files(certificates: impl AsRef<[u8]>, key: impl AsRef<[u8]>) -> Value {
    json!({"certificates": encode(certificates), "key": encode(key)})
}

#[test]
fn every_usual_form_gives_the_same_result() {
    for algorithm in ["ECDSA-P384", "ML-DSA-44"] {
        let mut rig = Rig::new();
        let setup = rig.setup("1.3", "X25519", algorithm);
        let (ca, leaf) = (
            &setup.authority,
            rig.issue(algorithm, Some(&setup.authority), json!({})),
        );
        let chain = [text(&leaf, "certificate"), text(ca, "certificate")];
        let (chain_pem, key_pem) = (chain.concat(), text(&leaf, "key"));

        let clean = rig.call("import", files(&chain_pem, key_pem));
        let expected = json!({
            "certificate": chain[0], "der_bytes": der(&leaf).len(), "algorithm": algorithm,
            "key_type": algorithm,
            "subject": "ground.test", "not_before": NOW - DAY, "not_after": NOW + DAY,
        });
        assert_eq!(clean["certificates"][0], expected);
        assert_eq!(clean["certificates"][1]["subject"], "Test CA");

        let notepad = |pem: &str| format!("\u{FEFF}{}", pem.replace('\n', "\r\n"));
        let indented = |pem: &str| format!("Émis par: Test\n  {}", pem.replace('\n', " \n  "));
        let combined = format!("{key_pem}{chain_pem}");
        let der_chain = [der(&leaf), der(ca)].concat();
        for form in [
            files(chain.map(notepad).concat(), notepad(key_pem)),
            files(indented(&chain_pem), indented(key_pem)),
            files(chain.map(str::trim_end).concat(), key_pem.trim_end()),
            files(&combined, &combined),
            files(&der_chain, key(&leaf).private_key_to_pkcs8().unwrap()),
            files(&der_chain, key(&leaf).private_key_to_der().unwrap()),
        ] {
            assert_eq!(rig.call("import", form), clean, "{algorithm}");
        }
        let imported = json!({"chain": [chain[0]], "key": clean["key"]});
        Pair::run(&mut rig, &setup.server(imported)).assert_works(algorithm);
    }
}

#[test]
fn a_file_that_cant_be_used_is_refused_with_the_cause() {
    let mut rig = Rig::new();
    let ca = rig.authority("ECDSA-P256");
    let leaf = rig.issue("ECDSA-P256", Some(&ca), json!({}));
    let (pem, key_pem) = (text(&leaf, "certificate"), text(&leaf, "key"));
    let (private, cipher) = (key(&leaf), Cipher::aes_256_cbc());
    let locked_pem = private.private_key_to_pem_pkcs8_passphrase(cipher, b"secret");
    let locked_der = private.private_key_to_pkcs8_passphrase(cipher, b"secret");
    let locked_old = private
        .ec_key()
        .unwrap()
        .private_key_to_pem_passphrase(cipher, b"secret");
    let cases = [
        (files("", key_pem), "certificate file is empty"),
        (files(pem, "\n"), "key file is empty"),
        (files(b"\xFF\xFE-\0-\0", key_pem), "UTF-16"),
        (files("hello", key_pem), "neither PEM nor"),
        (files(&der(&leaf)[..200], key_pem), "neither PEM nor"),
        (files(&pem[..300], key_pem), "damaged"),
        (files(key_pem, key_pem), "no BEGIN CERTIFICATE"),
        (files(pem, pem), "no BEGIN PRIVATE KEY"),
        (files(pem, der(&leaf)), "not a PEM or DER private key"),
        (files(pem, locked_pem.unwrap()), "encrypted"),
        (files(pem, locked_der.unwrap()), "encrypted"),
        (files(pem, locked_old.unwrap()), "encrypted"),
        (files(pem, text(&ca, "key")), "doesn't match"),
        (
            files([text(&ca, "certificate"), pem].concat(), key_pem),
            "certificate 2",
        ),
    ];
    for (request, words) in cases {
        rig.refuses("import", request, "bad-request", words);
    }
}
