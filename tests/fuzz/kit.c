// Feeds the C kit any frames, and holds it to what aerorig.h promises a port.
//
// An input's first byte sizes the buffer. Each item after that is a kind, a way to frame it, a size
// and a payload. Checksums and numbers are added here, since a fuzzer can't guess them.

#include <stdlib.h>
#include <string.h>

#include "aerorig.h"

enum { NEXT_NUMBER, SAME_NUMBER, FAR_NUMBER, UNFRAMED, WAYS };
enum { NO_SESSION, CONFIGURED, OPEN, ENDED };

static const uint8_t *input, *input_end;
static uint8_t line[2 * (7 + 255) + 2], scratch[1024];
static size_t line_at, line_bytes;
static uint16_t number;
static int phase, state;
static bool in_frame;
static uint64_t deadline_us, counter;

static void require(bool holds) {
    if (!holds) {
        abort();
    }
}

// The sanitizer checks that each of these bytes may be read.
static void touch(const void* bytes, size_t size) {
    for (size_t i = 0; i < size; i++) {
        counter += ((const volatile uint8_t*)bytes)[i];
    }
}

__attribute__((no_sanitize_coverage)) static void frame(uint8_t kind, size_t size) {
    uint8_t whole[7 + 255] = {0, 0, 0, 0, kind, (uint8_t)(number >> 8), (uint8_t)number};
    uint32_t crc = UINT32_MAX;
    memcpy(whole + 7, input, size);
    for (size_t bit = 8 * 4; bit < 8 * (7 + size); bit++) {
        crc = (crc ^ whole[bit / 8] >> bit % 8) & 1 ? crc >> 1 ^ 0xEDB88320 : crc >> 1;
    }
    line[line_bytes++] = '~';
    for (size_t i = 0; i < 7 + size; i++) {
        uint8_t byte = i < 4 ? (uint8_t)(~crc >> (24 - 8 * i)) : whole[i];
        if (byte < ' ' || byte == '}' || byte == '~') {
            line[line_bytes++] = '}';
            byte ^= 0x20;
        }
        line[line_bytes++] = byte;
    }
    line[line_bytes++] = '\n';
}

static int read_line(uint8_t* bytes, size_t room) {
    require(!in_frame);
    if (line_at == line_bytes) {
        if (input_end - input < 3 || input_end - input - 3 < input[2]) {
            return -1;
        }
        uint8_t kind = input[0], way = input[1] % WAYS, size = input[2];
        input += 3;
        line_at = line_bytes = 0;
        number += way == NEXT_NUMBER ? 1 : way == FAR_NUMBER ? 1000 : 0;
        if (way == UNFRAMED) {
            memcpy(line, input, line_bytes = size);
        } else {
            frame(kind, size);
        }
        input += size;
    }
    size_t count = line_bytes - line_at < room ? line_bytes - line_at : room;
    memcpy(bytes, line + line_at, count);
    line_at += count;
    return (int)count;
}

// It writes only whole frames, with no byte that a terminal would act on.
__attribute__((no_sanitize_coverage)) static void write_line(const uint8_t* bytes, size_t size) {
    for (size_t i = 0; i < size; i++) {
        require(in_frame != (bytes[i] == '~'));
        require(bytes[i] == '\n' || (bytes[i] >= ' ' && bytes[i] != 0x7F && bytes[i] != 0xFF));
        in_frame = bytes[i] != '\n';
    }
}

static const char* configure(const aerorig_settings* settings) {
    require(phase == NO_SESSION);
    phase = CONFIGURED;
    state = AERORIG_HANDSHAKING;
    deadline_us = AERORIG_NO_TIMER;
    require(settings->groups.count <= AERORIG_MOST_CODES);
    require(settings->curves.count <= AERORIG_MOST_CODES);
    require(settings->signatures.count <= AERORIG_MOST_CODES);
    require(memchr(settings->peer_name, 0, sizeof settings->peer_name));
    require(memchr(settings->options, 0, sizeof settings->options));
    aerorig_transmit(scratch, 1);
    return settings->mtu == 1 ? "refused" : NULL;
}

static const char* load(aerorig_item item, const uint8_t* bytes, size_t size) {
    require(phase == CONFIGURED && item >= 1 && item <= AERORIG_SAVED_SESSION);
    touch(bytes, size);
    return NULL;
}

static const char* open_session(void) {
    require(phase == CONFIGURED);
    phase = OPEN;
    return NULL;
}

static void close_session(void) {
    require(phase != NO_SESSION);
    phase = NO_SESSION;
}

static void run(void) {
    require(phase == OPEN);
    deadline_us = aerorig_now_us() / 2 + (uint64_t)aerorig_unix_time() % 2;
    aerorig_random(scratch, 100);
    aerorig_log_secret("LABEL", scratch, scratch + 32, 48);
}

// What arrives during an output must leave the datagram as it is.
static void take_datagram(const uint8_t* datagram, size_t size, uint32_t from) {
    require(phase == OPEN && size <= sizeof scratch);
    memcpy(scratch, datagram, size);
    state = size ? datagram[0] % 5 : state;
    aerorig_transmit(scratch, size > 1 ? 4 * (size_t)datagram[1] : from % 2);
    aerorig_deliver(datagram, size);
    require(memcmp(scratch, datagram, size) == 0);
}

static const char* send_message(const uint8_t* message, size_t size) {
    require(phase == OPEN);
    touch(message, size);
    return size % 2 ? "not now" : NULL;
}

static void report(aerorig_report* report) {
    require(phase == OPEN && report->deadline_us == AERORIG_NO_TIMER && !report->error);
    report->state = (aerorig_state)state;
    report->error = state == AERORIG_FAILED ? "failed" : NULL;
    report->deadline_us = deadline_us;
    phase = state == AERORIG_FAILED || state == AERORIG_CLOSED ? ENDED : phase;
}

static const char* save(void) {
    require(phase == OPEN);
    aerorig_keep(scratch, 513);
    return NULL;
}

static uint64_t cycles(void) { return counter++; }

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    if (size == 0) {
        return 0;
    }
    aerorig_port port = {
        .stack = "a harness",
        .algorithms = "",
        .buffer = malloc(4 * (size_t)data[0]),
        .buffer_bytes = 4 * (size_t)data[0],
        .read = read_line,
        .write = write_line,
        .configure = configure,
        .load = load,
        .open = open_session,
        .close = close_session,
        .start = run,
        .take_datagram = take_datagram,
        .run_timer = run,
        .send = send_message,
        .report = report,
        .save = data[0] % 2 ? save : NULL,
        .shut_down = data[0] % 2 ? run : NULL,
        .cycles = data[0] % 2 ? cycles : NULL,
        .cycles_per_s = 1,
        .image = data,
        .image_bytes = size < 200 ? size : 200,
    };
    input = data + 1;
    input_end = data + size;
    line_at = line_bytes = number = 0;
    aerorig_serve(&port);
    require(phase == NO_SESSION);
    free(port.buffer);
    return 0;
}
