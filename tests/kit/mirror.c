// A port with no DTLS in it, which sends back all that the kit gives it. Its first argument is the
// size of its image.

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "aerorig.h"

static const aerorig_settings* settings;
static char text[4096];
static int length, datagrams;
static uint32_t address;
static uint64_t deadline_us, counter;
static uint8_t image[100000];

#define SAY(...) (length += snprintf(text + length, sizeof text - (size_t)length, __VA_ARGS__))

static void say_codes(const aerorig_codes* list) {
    for (size_t i = 0; i < list->count; i++) {
        SAY("%04x,", list->codes[i]);
    }
    SAY(" ");
}

static const char* configure(const aerorig_settings* given) {
    settings = given;
    length = datagrams = 0;
    deadline_us = AERORIG_NO_TIMER;
    SAY("%" PRIx32 " %04x %d %" PRIu32 " %" PRIu32 " %s %s ", given->use, given->cipher_suite,
        given->mtu, given->timer_ms, given->longest_timer_ms, given->peer_name, given->options);
    say_codes(&given->groups);
    say_codes(&given->curves);
    say_codes(&given->signatures);
    return NULL;
}

static const char* load(aerorig_item item, const uint8_t* bytes, size_t size) {
    SAY("%d:%zu:%02x ", item, size, bytes[size - 1]);
    return bytes[0] == '!' ? "no such thing" : NULL;
}

static const char* open_session(void) { return NULL; }

static void close_session(void) {}

static void start(void) {
    SAY("%" PRIu64 " %" PRId64, aerorig_now_us(), aerorig_unix_time());
    aerorig_transmit((const uint8_t*)text, (size_t)length);
    deadline_us = aerorig_now_us() + 1000 * (uint64_t)settings->timer_ms;
}

static void take_datagram(const uint8_t* datagram, size_t size, uint32_t from) {
    datagrams++;
    address = from;
    counter += 0x100000000 + size;
    aerorig_transmit(datagram, size);
    aerorig_deliver(datagram, size / 2);
    if (size >= 64) {
        aerorig_log_secret("LABEL", datagram, datagram + 32, 32);
    }
}

static void run_timer(void) {
    deadline_us = aerorig_now_us() + 1000 * (uint64_t)settings->timer_ms;
}

static const char* send_random(const uint8_t* message, size_t size) {
    static uint8_t drawn[2048];
    (void)message;
    aerorig_random(drawn, size);
    aerorig_transmit(drawn, size);
    return NULL;
}

static void report(aerorig_report* report) {
    report->state = datagrams ? AERORIG_ESTABLISHED : AERORIG_HANDSHAKING;
    report->deadline_us = deadline_us;
    report->peak_heap_bytes = 0x01020304;
    report->peak_stack_bytes = (uint32_t)datagrams;
    report->agreed = AERORIG_DTLS_1_3 | AERORIG_VERIFY_PEER;
    report->cipher_suite = 0x1302;
    report->group = 0x11EC;
    report->signature = 0x0904;
    report->peer_signature = 0x0503;
    report->peer_address = address;
}

static const char* save(void) {
    aerorig_keep(image, 600);
    return NULL;
}

static uint64_t cycles(void) { return counter; }

static int read_uart(uint8_t* bytes, size_t room) {
    ssize_t count = read(STDIN_FILENO, bytes, room);
    return count > 0 ? (int)count : -1;
}

// The line's time must not count as the stack's.
static void write_uart(const uint8_t* bytes, size_t size) {
    counter += (uint64_t)write(STDOUT_FILENO, bytes, size);
}

int main(int count, char** arguments) {
    static uint8_t buffer[2064];
    const uint16_t one = 1;
    const aerorig_port port = {
        .stack = "a mirror",
        .processor = *(const uint8_t*)&one ? "little-endian" : "big-endian",
        .can = AERORIG_CLIENT | AERORIG_DTLS_1_2 | AERORIG_DTLS_1_3 | AERORIG_CRL | AERORIG_PSK |
               AERORIG_RESUMPTION,
        .algorithms =
            "x25519mlkem768 P-256, ECDSA-P384 ML-DSA-44 TLS_AES_256_GCM_SHA384 "
            "TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384",
        .least_mtu = 300,
        .most_mtu = 1400,
        .buffer = buffer,
        .buffer_bytes = sizeof buffer,
        .read = read_uart,
        .write = write_uart,
        .configure = configure,
        .load = load,
        .open = open_session,
        .close = close_session,
        .start = start,
        .take_datagram = take_datagram,
        .run_timer = run_timer,
        .send = send_random,
        .report = report,
        .save = save,
        .cycles = cycles,
        .cycles_per_s = 168000000,
        .image = image,
        .image_bytes = count > 1 ? (size_t)atoi(arguments[1]) : 0,
    };
    for (size_t i = 0; i < sizeof image; i++) {
        image[i] = (uint8_t)(i % 251);
    }
    aerorig_serve(&port);
}
