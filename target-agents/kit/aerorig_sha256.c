// SPDX-License-Identifier: Apache-2.0
//
// SHA-256 (FIPS 180-4) of the firmware's image, written for size.

#include "aerorig_parts.h"

enum { BLOCK_BYTES = 64, LENGTH_BYTES = 8, ROUNDS = 64 };

// The fractional parts of the first primes' cube roots, and of their square roots.
static const uint32_t ROUND_CONSTANTS[ROUNDS] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};
static const uint32_t FIRST_STATE[8] = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                                        0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};

static uint32_t rotated(uint32_t word, int bits) { return word >> bits | word << (32 - bits); }

static void compress(uint32_t state[8], const uint8_t block[BLOCK_BYTES]) {
    uint32_t schedule[16], v[8];
    for (int i = 0; i < 8; i++) {
        v[i] = state[i];
    }
    for (int t = 0; t < ROUNDS; t++) {
        uint32_t first, second, *word = &schedule[t & 15];
        if (t < 16) {
            *word = (uint32_t)aerorig_get(block + 4 * t, 4);
        } else {
            uint32_t early = schedule[(t - 15) & 15], late = schedule[(t - 2) & 15];
            *word += (rotated(early, 7) ^ rotated(early, 18) ^ early >> 3) +
                     schedule[(t - 7) & 15] + (rotated(late, 17) ^ rotated(late, 19) ^ late >> 10);
        }
        first = v[7] + (rotated(v[4], 6) ^ rotated(v[4], 11) ^ rotated(v[4], 25)) +
                ((v[4] & v[5]) ^ (~v[4] & v[6])) + ROUND_CONSTANTS[t] + *word;
        second = (rotated(v[0], 2) ^ rotated(v[0], 13) ^ rotated(v[0], 22)) +
                 ((v[0] & v[1]) ^ (v[0] & v[2]) ^ (v[1] & v[2]));
        for (int i = 7; i > 0; i--) {
            v[i] = v[i - 1];
        }
        v[4] += first;
        v[0] = first + second;
    }
    for (int i = 0; i < 8; i++) {
        state[i] += v[i];
    }
}

void aerorig_sha256(const uint8_t* bytes, size_t size, uint8_t hash[AERORIG_HASH_BYTES]) {
    uint32_t state[8];
    uint8_t block[BLOCK_BYTES];
    size_t padded = (size + LENGTH_BYTES + BLOCK_BYTES) / BLOCK_BYTES * BLOCK_BYTES;
    for (int i = 0; i < 8; i++) {
        state[i] = FIRST_STATE[i];
    }
    for (size_t at = 0; at < padded;) {
        block[at % BLOCK_BYTES] = at < size ? bytes[at] : at == size ? 0x80 : 0;
        if (++at == padded) {
            aerorig_put(block + BLOCK_BYTES - LENGTH_BYTES, (uint64_t)size * 8, LENGTH_BYTES);
        }
        if (at % BLOCK_BYTES == 0) {
            compress(state, block);
        }
    }
    for (int i = 0; i < 8; i++) {
        hash = aerorig_put(hash, state[i], 4);
    }
}
