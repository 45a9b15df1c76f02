//! Keys in files and in X.509 certificates.

use aerorig_provider::algorithms::{Algorithm, Kind};
use aerorig_provider::evp::{Key, Signing, Verifying};
use openssl::asn1::Asn1Time;
use openssl::hash::MessageDigest;
use openssl::pkey::{PKey, Private};
use openssl::symm::Cipher;
use openssl::x509::{X509, X509Name};

use crate::{Sets, flipped, for_each, named};

fn generate(algorithm: &Algorithm) -> PKey<Private> {
    Key::generate(algorithm.key_type()).unwrap().pkey().clone()
}

fn self_signed(key: &PKey<Private>) -> X509 {
    let mut name = X509Name::builder().unwrap();
    name.append_entry_by_text("CN", "ground").unwrap();
    let name = name.build();
    let mut builder = X509::builder().unwrap();
    builder.set_subject_name(&name).unwrap();
    builder.set_issuer_name(&name).unwrap();
    builder
        .set_not_before(&Asn1Time::from_unix(0).unwrap())
        .unwrap();
    builder
        .set_not_after(&Asn1Time::from_unix(1).unwrap())
        .unwrap();
    builder.set_pubkey(key).unwrap();
    // SAFETY: OpenSSL takes a null digest to mean the key's own.
    builder
        .sign(key, unsafe { MessageDigest::from_ptr(std::ptr::null()) })
        .unwrap();
    builder.build()
}

fn survives_files_and_certificates(algorithm: &Algorithm) {
    if !algorithm.post_quantum {
        return;
    }
    let original = generate(algorithm);
    let from_pem =
        PKey::private_key_from_pem(&original.private_key_to_pem_pkcs8().unwrap()).unwrap();
    let key = PKey::private_key_from_der(&from_pem.private_key_to_der().unwrap()).unwrap();
    let public = PKey::public_key_from_pem(&original.public_key_to_pem().unwrap()).unwrap();
    assert!(public.public_eq(&key));
    assert!(!public.public_eq(&generate(algorithm)));
    assert_eq!(
        public.raw_public_key().unwrap().len(),
        algorithm.public_key_bytes
    );

    let der = self_signed(&key).to_der().unwrap();
    let certificate = X509::from_der(&der).unwrap();
    assert!(certificate.public_key().unwrap().public_eq(&public));
    assert!(certificate.verify(&public).unwrap());
    let oid = openssl::asn1::Asn1Object::from_str(algorithm.oid.unwrap()).unwrap();
    assert_eq!(certificate.signature_algorithm().object().nid(), oid.nid());

    let subject = der.windows(6).rposition(|text| text == b"ground").unwrap();
    let renamed = X509::from_der(&flipped(&der, subject)).unwrap();
    assert!(!renamed.verify(&public).unwrap_or(false));
}

#[test]
fn every_quick_key_survives_files_and_certificates() {
    for_each(
        Kind::Signature,
        Sets::Quick,
        survives_files_and_certificates,
    );
}

#[test]
#[ignore = "slow"]
fn every_slow_key_survives_files_and_certificates() {
    for_each(Kind::Signature, Sets::Slow, survives_files_and_certificates);
}

#[test]
fn a_key_under_the_oid_of_another_size_is_refused() {
    let small = generate(named("P256_Falcon-512"));
    // 1.3.9999.3.12 becomes 1.3.9999.3.15, which is P521_Falcon-1024.
    let relabel = |mut der: Vec<u8>| {
        let oid = der
            .windows(5)
            .position(|bytes| bytes == [0x2B, 0xCE, 0x0F, 3, 12])
            .unwrap();
        der[oid + 4] = 15;
        der
    };
    assert!(PKey::public_key_from_der(&relabel(small.public_key_to_der().unwrap())).is_err());
    assert!(PKey::private_key_from_der(&relabel(small.private_key_to_der().unwrap())).is_err());
}

#[test]
fn a_key_file_that_is_cut_short_is_refused() {
    let der = generate(named("P256_Dilithium2"))
        .private_key_to_der()
        .unwrap();
    for length in [1, 4, 30, der.len() - 1] {
        assert!(PKey::private_key_from_der(&der[..length]).is_err());
    }
}

#[test]
fn a_key_that_should_be_encrypted_is_never_written_in_the_clear() {
    let key = generate(named("Falcon-512"));
    assert!(
        key.private_key_to_pem_pkcs8_passphrase(Cipher::aes_256_cbc(), b"secret")
            .is_err()
    );
}

#[test]
fn a_hybrid_keys_ecdsa_half_is_an_ordinary_one() {
    let key = generate(named("P384_Dilithium3"));
    let public = key.raw_public_key().unwrap();
    assert_eq!(public[..4], 97_u32.to_be_bytes());
    let signature = Signing::new(&key, None).unwrap().sign(b"roger").unwrap();
    let length = u32::from_be_bytes(*signature.first_chunk().unwrap()) as usize;

    let ecdsa = named("ECDSA-P384");
    let half = Key::from_share(ecdsa.key_type(), &public[4..][..97], None).unwrap();
    assert!(
        Verifying::new(half.pkey(), ecdsa.digest())
            .unwrap()
            .accepts(b"roger", &signature[4..][..length])
    );
}
