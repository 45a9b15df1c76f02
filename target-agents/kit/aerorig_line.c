// SPDX-License-Identifier: Apache-2.0
//
// The rig sends one frame and waits for one answer, and only the rig has a timer. So a request is
// read straight into the port's buffer, and an output is sent straight from its caller's.

#include "aerorig_parts.h"

enum { FLAG = '~', END = '\n', ESCAPE = '}', FLIP = 0x20 };
enum { CRC_BYTES = 4, NUMBER_BYTES = 2, HEADER_BYTES = CRC_BYTES + 1 + NUMBER_BYTES };
enum { STAGE_BYTES = 64 };

typedef struct {
    uint8_t kind;
    uint16_t number;
    size_t size;  // More than the room that it was given, if it didn't fit.
} frame;

static struct {
    const aerorig_port* port;
    bool closed, in_step_with_rig;
    bool sync_waits;  // It came during an output, whose request has yet to end.
    uint16_t number;  // Of the latest request.
    uint8_t answer_kind;
    const uint8_t* answer;
    size_t answer_bytes;
    uint8_t input[STAGE_BYTES];
    size_t input_at, input_bytes;
} line;

// CRC-32 as in Ethernet and zlib, with no table.
static uint32_t crc_with(uint32_t crc, uint8_t byte) {
    crc = ~crc ^ byte;
    for (int bit = 0; bit < 8; bit++) {
        crc = crc >> 1 ^ (crc & 1 ? UINT32_C(0xEDB88320) : 0);
    }
    return ~crc;
}

// Terminals, drivers and Telnet give these a meaning of their own.
static bool needs_escape(uint8_t byte) {
    return byte < 0x20 || (byte >= ESCAPE && byte <= 0x7F) || byte == 0xFF;
}

static void write_frame(uint8_t kind, uint16_t number, const uint8_t* payload, size_t size) {
    uint8_t header[HEADER_BYTES], stage[STAGE_BYTES];
    size_t staged = 0;
    uint32_t crc = 0;
    header[CRC_BYTES] = kind;
    aerorig_put(header + CRC_BYTES + 1, number, NUMBER_BYTES);
    for (size_t i = CRC_BYTES; i < HEADER_BYTES + size; i++) {
        crc = crc_with(crc, i < HEADER_BYTES ? header[i] : payload[i - HEADER_BYTES]);
    }
    aerorig_put(header, crc, CRC_BYTES);

    stage[staged++] = FLAG;
    for (size_t i = 0; i < HEADER_BYTES + size; i++) {
        uint8_t byte = i < HEADER_BYTES ? header[i] : payload[i - HEADER_BYTES];
        if (needs_escape(byte)) {
            stage[staged++] = ESCAPE;
            byte ^= FLIP;
        }
        stage[staged++] = byte;
        if (staged >= STAGE_BYTES - 2) {
            line.port->write(stage, staged);
            staged = 0;
        }
    }
    stage[staged++] = END;
    line.port->write(stage, staged);
}

// Gives -1 once the line has closed.
static int read_byte(void) {
    while (!line.closed && line.input_at == line.input_bytes) {
        int count = line.port->read(line.input, STAGE_BYTES);
        line.closed = count < 0 || count > STAGE_BYTES;
        line.input_at = 0;
        line.input_bytes = line.closed ? 0 : (size_t)count;
    }
    return line.closed ? -1 : line.input[line.input_at++];
}

// Waits for a frame whose checksum holds, and keeps as much of its payload as there is room for.
static bool read_frame(frame* found, uint8_t* payload, size_t room) {
    uint8_t header[HEADER_BYTES] = {0}, flip = 0;
    bool in_frame = false;
    size_t count = 0;
    uint32_t crc = 0;
    for (int next; (next = read_byte()) >= 0;) {
        if (next == FLAG) {
            in_frame = true;
            count = crc = flip = 0;
        } else if (in_frame && next == END) {
            if (count >= HEADER_BYTES && crc == aerorig_get(header, CRC_BYTES)) {
                found->kind = header[CRC_BYTES];
                found->number = (uint16_t)aerorig_get(header + CRC_BYTES + 1, NUMBER_BYTES);
                found->size = count - HEADER_BYTES;
                return true;
            }
            in_frame = false;
            write_frame(NOTICE_DAMAGED, 0, NULL, 0);
        } else if (next == ESCAPE) {
            flip = FLIP;
        } else if (in_frame && next >= 0x20) {
            uint8_t byte = (uint8_t)next ^ flip;
            flip = 0;
            crc = count < CRC_BYTES ? 0 : crc_with(crc, byte);
            if (count < HEADER_BYTES) {
                header[count] = byte;
            } else if (count - HEADER_BYTES < room) {
                payload[count - HEADER_BYTES] = byte;
            }
            in_frame = ++count <= HEADER_BYTES + AERORIG_PIECE_BYTES;
        }
    }
    return false;
}

static void send_answer(void) {
    write_frame(line.answer_kind, line.number, line.answer, line.answer_bytes);
}

// Waits for the next request or a sync. A repeat of the latest gets the same answer again.
static bool read_new_frame(frame* found, uint8_t* payload, size_t room) {
    while (read_frame(found, payload, room)) {
        bool is_echo = found->kind >= 'a';
        if (is_echo) {
            continue;
        }
        if (found->kind == REQUEST_SYNC ||
            (line.in_step_with_rig && found->number == (uint16_t)(line.number + 1))) {
            line.in_step_with_rig = true;
            line.number = found->number;
            return true;
        }
        if (!line.in_step_with_rig) {
            write_frame(NOTICE_BOOTED, 0, NULL, 0);
        } else if (found->number == line.number) {
            send_answer();
        }
    }
    return false;
}

void aerorig_line_begin(const aerorig_port* port) {
    line.port = port;
    line.closed = line.in_step_with_rig = line.sync_waits = false;
    line.input_at = line.input_bytes = 0;
    write_frame(NOTICE_BOOTED, 0, NULL, 0);
}

bool aerorig_line_await(aerorig_request* request) {
    const size_t whole = line.port->buffer ? line.port->buffer_bytes : 0;
    size_t filled = 0;
    bool fits = true;
    frame found = {REQUEST_SYNC, 0, 0};
    while (line.sync_waits ||
           read_new_frame(&found, whole ? line.port->buffer + filled : NULL, whole - filled)) {
        line.sync_waits = false;
        if (found.kind == REQUEST_SYNC) {
            request->kind = REQUEST_SYNC;
            request->size = 0;
            return true;
        }
        fits = fits && found.size <= whole - filled;
        filled = fits ? filled + found.size : 0;
        if (found.kind == REQUEST_PIECE) {
            aerorig_line_reply(REPLY_DONE, NULL, 0);
        } else if (fits) {
            request->kind = found.kind;
            request->size = filled;
            return true;
        } else {
            aerorig_line_refuse("the request is larger than the port's buffer");
            fits = true;
        }
    }
    return false;
}

void aerorig_line_reply(uint8_t kind, const void* bytes, size_t size) {
    line.answer_kind = kind;
    line.answer = bytes;
    line.answer_bytes = size;
    if (!line.sync_waits && !line.closed) {
        send_answer();
    }
}

void aerorig_line_refuse(const char* why) {
    aerorig_line_reply(REPLY_REFUSED, why, aerorig_text_bytes(why));
}

void aerorig_line_output(uint8_t kind, const void* bytes, size_t size) {
    const uint8_t* rest = bytes;
    frame found;
    while (!line.sync_waits) {
        bool is_last = size <= AERORIG_PIECE_BYTES;
        aerorig_line_reply(is_last ? kind : OUTPUT_PIECE, rest,
                           is_last ? size : AERORIG_PIECE_BYTES);
        if (!read_new_frame(&found, NULL, 0)) {
            return;
        }
        line.sync_waits = found.kind == REQUEST_SYNC;
        if (is_last) {
            return;
        }
        rest += AERORIG_PIECE_BYTES;
        size -= AERORIG_PIECE_BYTES;
    }
}

size_t aerorig_text_bytes(const char* text) {
    size_t size = 0;
    while (text && size < AERORIG_PIECE_BYTES && text[size]) {
        size++;
    }
    return size;
}

void aerorig_panic(const char* why) {
    // The rig may be unable to ask again, so it gets several copies.
    for (int copy = 0; line.port && copy < 3; copy++) {
        write_frame(NOTICE_PANIC, 0, (const uint8_t*)why, aerorig_text_bytes(why));
    }
}
