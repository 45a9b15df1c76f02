//! The fixed random streams that the submitters' known answers were made with.

use aerorig_liboqs::random::Stream;
use openssl::hash::{MessageDigest, hash_xof};
use openssl::symm::{Cipher, encrypt};

pub const SEED_BYTES: usize = 48;
const KEY_BYTES: usize = 32;
const BLOCK_BYTES: usize = 16;

pub type Seed = [u8; SEED_BYTES];

/// The stream that the set's known answers use.
///
/// If OpenSSL fails here, the stream gives zeros, and so the answers come out wrong.
pub fn stream(set: &str, seed: &Seed) -> Stream {
    if set.starts_with("HQC") {
        hqc(seed)
    } else {
        nist(seed)
    }
}

/// SHAKE-256 of the seed and a domain byte.
fn hqc(seed: &Seed) -> Stream {
    const DOMAIN: u8 = 1;
    let input = [&seed[..], &[DOMAIN]].concat();
    let mut position = 0;
    Box::new(move |buffer| {
        let mut so_far = vec![0; position + buffer.len()];
        hash_xof(MessageDigest::shake_256(), &input, &mut so_far).unwrap_or_default();
        buffer.copy_from_slice(&so_far[position..]);
        position = so_far.len();
    })
}

/// CTR_DRBG of NIST SP 800-90A, with AES-256 and no derivation function.
fn nist(seed: &Seed) -> Stream {
    let mut state = [0; SEED_BYTES];
    generate(&mut state, &mut []);
    state
        .iter_mut()
        .zip(seed)
        .for_each(|(byte, seed)| *byte ^= seed);
    Box::new(move |buffer| generate(&mut state, buffer))
}

/// The state is a key and a counter. The key stream fills `buffer`, and then, from the next whole
/// block, the new state.
fn generate(state: &mut Seed, buffer: &mut [u8]) {
    let (key, counter) = state.split_at(KEY_BYTES);
    // The counter steps before each block, so the stream's first block is skipped.
    let state_start = BLOCK_BYTES + buffer.len().next_multiple_of(BLOCK_BYTES);
    let zeros = vec![0; state_start + SEED_BYTES];
    let key_stream = encrypt(Cipher::aes_256_ctr(), key, Some(counter), &zeros).unwrap_or(zeros);
    buffer.copy_from_slice(&key_stream[BLOCK_BYTES..][..buffer.len()]);
    state.copy_from_slice(&key_stream[state_start..]);
}
