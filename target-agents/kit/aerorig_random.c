// SPDX-License-Identifier: Apache-2.0
//
// The key stream of ChaCha20 (RFC 8439), with the seed as its key, and a nonce and counter of 0.

#include "aerorig_parts.h"

enum { WORDS = 16, BLOCK_BYTES = 4 * WORDS, KEY_AT = 4, COUNTER_AT = 12 };

static uint32_t input[WORDS], block[WORDS];
static size_t unused_bytes;

static void mix(int sum, int addend, int rotated, int bits) {
    uint32_t word = block[rotated] ^ (block[sum] += block[addend]);
    block[rotated] = word << bits | word >> (32 - bits);
}

static void next_block(void) {
    for (int i = 0; i < WORDS; i++) {
        block[i] = input[i];
    }
    for (int round = 0; round < 20; round++) {
        int slant = round & 1;  // Columns, and then diagonals.
        for (int a = 0; a < 4; a++) {
            int b = 4 + ((a + slant) & 3), c = 8 + ((a + 2 * slant) & 3);
            int d = 12 + ((a + 3 * slant) & 3);
            mix(a, b, d, 16);
            mix(c, d, b, 12);
            mix(a, b, d, 8);
            mix(c, d, b, 7);
        }
    }
    for (int i = 0; i < WORDS; i++) {
        block[i] += input[i];
    }
    input[COUNTER_AT]++;
    unused_bytes = BLOCK_BYTES;
}

void aerorig_seed(const uint8_t seed[AERORIG_SEED_BYTES]) {
    static const uint32_t CONSTANTS[KEY_AT] = {0x61707865, 0x3320646e, 0x79622d32, 0x6b206574};
    for (int i = 0; i < WORDS; i++) {
        input[i] = i < KEY_AT ? CONSTANTS[i] : 0;
    }
    for (int i = 0; i < AERORIG_SEED_BYTES; i++) {
        input[KEY_AT + i / 4] |= (uint32_t)seed[i] << 8 * (i % 4);
    }
    unused_bytes = 0;
}

void aerorig_random(uint8_t* bytes, size_t size) {
    while (size--) {
        size_t at;
        if (!unused_bytes) {
            next_block();
        }
        at = BLOCK_BYTES - unused_bytes--;
        *bytes++ = (uint8_t)(block[at / 4] >> 8 * (at % 4));
    }
}
