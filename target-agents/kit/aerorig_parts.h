// SPDX-License-Identifier: Apache-2.0
//
// What the kit's files share. A port includes only aerorig.h.

#ifndef AERORIG_PARTS_H
#define AERORIG_PARTS_H

#include "aerorig.h"

#define AERORIG_PROTOCOL_VERSION 1
#define AERORIG_PIECE_BYTES 512
#define AERORIG_SEED_BYTES 32
#define AERORIG_HASH_BYTES 32

// The kinds of frame. docs/reference/kit-protocol.md defines each.
enum {
    REQUEST_SYNC = 'S',
    REQUEST_PIECE = 'P',
    REQUEST_NEXT = 'N',
    REQUEST_DESCRIBE = 'D',
    REQUEST_CONFIGURE = 'C',
    REQUEST_LOAD = 'L',
    REQUEST_OPEN = 'O',
    REQUEST_STEP = 'T',
    REQUEST_RETIME = 'R',
    REQUEST_SAVE = 'V',
    REQUEST_CLOSE = 'X',
    REQUEST_PING = 'I',

    OUTPUT_PIECE = 'p',
    OUTPUT_DATAGRAM = 'd',
    OUTPUT_MESSAGE = 'm',
    OUTPUT_SECRET = 'k',
    OUTPUT_SESSION = 'v',
    OUTPUT_TEXT = 't',
    OUTPUT_ERROR = 'e',
    OUTPUT_UNSENT = 'u',

    REPLY_DONE = 'o',
    REPLY_REFUSED = 'r',

    NOTICE_DAMAGED = 'n',
    NOTICE_BOOTED = 'b',
    NOTICE_PANIC = 'f'
};

typedef struct {
    uint8_t kind;
    size_t size;  // Of its payload, which is at the start of the port's buffer.
} aerorig_request;

// aerorig_line.c: whole requests, outputs and replies over a line that may damage anything.
void aerorig_line_begin(const aerorig_port* port);
// False once the line has closed. Each request needs one reply.
bool aerorig_line_await(aerorig_request* request);
void aerorig_line_output(uint8_t kind, const void* bytes, size_t size);
// The bytes must stay as they are until the next request, since they may have to be sent again.
void aerorig_line_reply(uint8_t kind, const void* bytes, size_t size);
void aerorig_line_refuse(const char* why);
// Counts no further than a frame can hold.
size_t aerorig_text_bytes(const char* text);

void aerorig_seed(const uint8_t seed[AERORIG_SEED_BYTES]);
void aerorig_sha256(const uint8_t* bytes, size_t size, uint8_t hash[AERORIG_HASH_BYTES]);

// Numbers are big-endian on the line.
static inline uint64_t aerorig_get(const uint8_t* at, size_t size) {
    uint64_t value = 0;
    while (size--) {
        value = value << 8 | *at++;
    }
    return value;
}

// Gives the place after the number.
static inline uint8_t* aerorig_put(uint8_t* at, uint64_t value, size_t size) {
    for (size_t left = size; left--; value >>= 8) {
        at[left] = (uint8_t)value;
    }
    return at + size;
}

#endif
