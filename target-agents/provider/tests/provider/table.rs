//! Names, identifiers and limits.

use std::collections::BTreeSet;

use aerorig_provider::algorithms::{Algorithm, Dtls, Kind, Registry, absent, all, find, fold};
use openssl::ssl::{SslContext, SslMethod};

use crate::named;

/// From the tables of Hamel's 2023 thesis, without the names that resolve to a substitute.
const THESIS_NAMES: &str = "secp256k1 secp384r1 secp521r1 ECDSA-P384 Frodo640aes Frodo976aes \
    Frodo1344aes hqc128 hqc192 hqc256 Kyber512 Kyber768 Kyber1024 P256_Frodo640aes \
    P384_Frodo976aes P521_Frodo1344aes P256_hqc128 P384_hqc192 P521_hqc256 P256_Kyber512 \
    P384_Kyber768 P521_Kyber1024 Dilithium2 Dilithium3 Dilithium5 Falcon512 Falcon1024 \
    P256_Dilithium2 P384_Dilithium3 P521_Dilithium5 P256_Falcon512 P521_Falcon1024 \
    Classic-McEliece-348864 Classic-McEliece-460896 Classic-McEliece-6688128 \
    Classic-McEliece-6960119 Classic-McEliece-8192128";

fn table() -> &'static [Algorithm] {
    aerorig_provider::load().unwrap();
    all()
}

fn assert_unique<T: Ord + std::fmt::Debug + Clone>(values: impl Iterator<Item = T>) {
    let mut seen = BTreeSet::new();
    for value in values {
        assert!(seen.insert(value.clone()), "{value:?} is used twice");
    }
}

#[test]
fn no_two_algorithms_share_a_name_a_code_point_or_an_oid() {
    assert_unique(table().iter().flat_map(Algorithm::names).map(fold));
    // No code point or OID tells RSA's sizes apart, and no OID tells ECDSA's curves apart.
    let one_size = table()
        .iter()
        .filter(|algorithm| algorithm.key_type().bits.is_none_or(|bits| bits == 2048));
    assert_unique(
        one_size
            .clone()
            .map(|algorithm| (algorithm.kind == Kind::Kex, algorithm.code_point)),
    );
    let one_curve = one_size.filter(|algorithm| !algorithm.name.contains("brainpool"));
    assert_unique(one_curve.filter_map(|algorithm| algorithm.oid));
}

#[test]
fn the_thesiss_names_resolve_to_the_algorithms_themselves() {
    for name in THESIS_NAMES.split(' ') {
        assert!(!named(name).substitute_aliases.contains_key(name));
    }
}

#[test]
fn the_thesiss_sphincs_names_resolve_to_labelled_substitutes() {
    for (name, substitute) in [
        ("SPHINCS+", "SPHINCS+-SHA2-128f-simple"),
        ("P256_SPHINCS+", "P256_SPHINCS+-SHA2-128f-simple"),
        ("SPHINCS+-SHA256-128f-robust", "SPHINCS+-SHA2-128f-simple"),
        ("SPHINCS+-SHA256-192f-robust", "SPHINCS+-SHA2-192f-simple"),
        ("SPHINCS+-SHA256-256f-robust", "SPHINCS+-SHA2-256f-simple"),
    ] {
        assert_eq!(named(name).name, substitute);
        assert!(named(name).substitute_aliases[name].starts_with("substitute"));
    }
}

#[test]
fn other_programs_spellings_resolve() {
    for (spelling, name) in [
        ("p256_mlkem768", "SecP256r1MLKEM768"),
        ("p384_mlkem768", "P384_ML-KEM-768"),
        ("p384_mlkem1024", "SecP384r1MLKEM1024"),
        ("x25519_mlkem768", "X25519MLKEM768"),
        ("frodokem_640_shake", "FrodoKEM-640-SHAKE"),
        (
            "p256_sphincssha2128fsimple",
            "P256_SPHINCS+-SHA2-128f-simple",
        ),
        ("OV_Is_pkc", "OV-Is-pkc"),
        ("efrodo640aes", "FrodoKEM-640-AES"),
        ("p384_efrodo976shake", "P384_FrodoKEM-976-SHAKE"),
        ("eFrodoKEM-1344-AES", "FrodoKEM-1344-AES"),
        ("slhdsasha2128s", "SLH-DSA-SHA2-128s"),
        ("SLH_DSA_PURE_SHAKE_256F", "SLH-DSA-SHAKE-256f"),
        ("rsa_pss_rsae_sha256", "RSA-2048"),
        ("bikel1", "BIKE-L1"),
        ("prime256v1", "P-256"),
    ] {
        assert_eq!(find(spelling).unwrap().name, name);
    }
}

#[test]
fn absent_algorithms_have_a_reason_and_no_row() {
    for name in [
        "FireSaber-KEM",
        "SIKEp434",
        "Rainbow-I-Classic",
        "NTRU-HPS-2048-509",
        "SPHINCS+-SHAKE256-128s-robust",
        "MAYO-2",
        "hqc1",
        "HQC-5",
    ] {
        assert!(find(name).is_none());
        assert!(
            absent()
                .iter()
                .any(|entry| fold(name).starts_with(&fold(entry.name))),
            "{name}"
        );
    }
}

#[test]
fn every_set_of_liboqs_has_a_hybrid_with_the_nist_curve_of_its_level() {
    let sets = table()
        .iter()
        .filter(|algorithm| algorithm.family != "SLH-DSA");
    for algorithm in sets.filter(|algorithm| !algorithm.hybrid) {
        let curve = match algorithm.level {
            None => continue,
            Some(1 | 2) => "P256",
            Some(3) => "P384",
            Some(_) => "P521",
        };
        assert!(named(&format!("{curve}_{}", algorithm.name)).hybrid);
    }
}

/// FIPS 205, table 2.
#[test]
fn slh_dsa_has_the_standards_levels_and_sizes() {
    for (set, expected) in [
        ("128s", (Some(1), 32, 7_856)),
        ("128f", (Some(1), 32, 17_088)),
        ("192s", (Some(3), 48, 16_224)),
        ("192f", (Some(3), 48, 35_664)),
        ("256s", (Some(5), 64, 29_792)),
        ("256f", (Some(5), 64, 49_856)),
    ] {
        for hash in ["SHA2", "SHAKE"] {
            let row = named(&format!("SLH-DSA-{hash}-{set}"));
            assert_eq!(
                (row.level, row.public_key_bytes, row.output_bytes),
                expected
            );
        }
    }
}

#[test]
fn private_code_points_are_in_the_ranges_for_private_use() {
    let private = table()
        .iter()
        .filter(|algorithm| algorithm.code_point_registry == Registry::Private);
    for algorithm in private {
        // RFC 8446, 4.2.7 and 4.2.3.
        let last = if algorithm.kind == Kind::Kex {
            0xFEFF
        } else {
            0xFFFF
        };
        assert!(
            (0xFE00..=last).contains(&algorithm.code_point),
            "{}",
            algorithm.name
        );
    }
}

#[test]
fn only_mceliece_and_secp256k1_are_kept_out_of_dtls_1_3() {
    for algorithm in table() {
        let limited = algorithm.family == "Classic McEliece" || algorithm.name == "secp256k1";
        let expected: &[Dtls] = if limited {
            &[Dtls::V1_2]
        } else {
            &[Dtls::V1_2, Dtls::V1_3]
        };
        assert_eq!(algorithm.dtls, expected, "{}", algorithm.name);
        assert_eq!(algorithm.dtls_limit.is_some(), limited);
    }
}

#[test]
fn nothing_is_unavailable_but_bike_on_32_bits() {
    for algorithm in table() {
        let lacking = algorithm.family == "BIKE" && usize::BITS == 32;
        assert_eq!(
            algorithm.unavailable.is_some(),
            lacking,
            "{}",
            algorithm.name
        );
    }
}

#[test]
fn libssl_knows_every_algorithm_by_its_tls_name() {
    let available = table()
        .iter()
        .filter(|algorithm| algorithm.unavailable.is_none());
    let mut context = SslContext::builder(SslMethod::dtls()).unwrap();
    for algorithm in available {
        let outcome = match algorithm.kind {
            Kind::Kex => context.set_groups_list(&algorithm.tls_name),
            Kind::Signature => context.set_sigalgs_list(&algorithm.tls_name),
        };
        assert!(outcome.is_ok(), "{}", algorithm.name);
    }
}
