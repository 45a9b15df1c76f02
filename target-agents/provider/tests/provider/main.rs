//! The provider, driven through OpenSSL. Tests of the slow sets are ignored by default.

mod certificates;
mod exchange;
mod measurements;
mod signatures;
mod table;

use std::{panic, thread};

use aerorig_provider::algorithms::{self, Algorithm, Kind};

#[derive(Clone, Copy, PartialEq)]
enum Sets {
    Quick,
    Slow,
}

fn named(name: &str) -> &'static Algorithm {
    aerorig_provider::load().unwrap();
    algorithms::available(name).unwrap()
}

/// Of the slow families, one set stays among the quick ones.
fn pace(algorithm: &Algorithm) -> Sets {
    let quick = match algorithm.family {
        "Classic McEliece" => algorithm.name.ends_with("348864f"),
        "SPHINCS+" => algorithm.name.ends_with("128f-simple"),
        "SLH-DSA" => algorithm.name.ends_with("128f"),
        "RSA" => algorithm.public_key_bytes <= 3072 / 8,
        _ => true,
    };
    if quick { Sets::Quick } else { Sets::Slow }
}

/// Runs `test` on each algorithm, on a thread that has its name and the stack that the crate asks.
fn for_each(kind: Kind, sets: Sets, test: fn(&'static Algorithm)) {
    aerorig_provider::load().unwrap();
    let chosen: Vec<_> = algorithms::all()
        .iter()
        .filter(|algorithm| {
            algorithm.kind == kind && pace(algorithm) == sets && algorithm.unavailable.is_none()
        })
        .collect();
    assert!(!chosen.is_empty());
    for algorithm in chosen {
        let builder = thread::Builder::new()
            .name(algorithm.name.clone())
            .stack_size(aerorig_provider::STACK_BYTES);
        builder
            .spawn(move || test(algorithm))
            .unwrap()
            .join()
            .unwrap_or_else(|cause| panic::resume_unwind(cause));
    }
}

fn flipped(bytes: &[u8], index: usize) -> Vec<u8> {
    let mut flipped = bytes.to_vec();
    flipped[index] ^= 1;
    flipped
}

/// The same bytes, made too short and too long.
fn wrong_lengths(bytes: &[u8]) -> [Vec<u8>; 4] {
    [
        Vec::new(),
        bytes[..3].to_vec(),
        bytes[..bytes.len() - 1].to_vec(),
        [bytes, &[1]].concat(),
    ]
}
