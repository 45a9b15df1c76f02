// SPDX-License-Identifier: Apache-2.0
//
// Carries out the rig's requests with the port's callbacks.

#include "aerorig_parts.h"

// Only a program for Linux can be one that runs on the rig's own PC.
#ifdef __linux__
enum { IS_FOR_LINUX = 1 };
#else
enum { IS_FOR_LINUX = 0 };
#endif

enum { REPLY_BYTES = 56, CLIENT_RANDOM_BYTES = 32 };

#define RAN_BACKWARDS UINT64_MAX

typedef enum { NO_SESSION, CONFIGURED, OPEN, ENDED } phase;

typedef enum {
    ACTION_NONE,
    ACTION_START,
    ACTION_DATAGRAM,
    ACTION_SEND,
    ACTION_UPDATE_OWN_KEYS,
    ACTION_UPDATE_BOTH_KEYS,
    ACTION_SHUT_DOWN
} action;

static struct {
    const aerorig_port* port;
    phase phase;
    aerorig_settings settings;
    aerorig_report report;
    uint64_t now_us;
    int64_t first_unix_time, unix_time;
    bool may_output, is_counting;
    uint64_t cycles, counted_from;
    uint8_t reply[REPLY_BYTES];
    size_t reply_bytes;
} kit;

// A request's payload. Past its end every byte is 0, and `is_short` says so.
typedef struct {
    const uint8_t* at;
    size_t left;
    bool is_short;
} reader;

static const char MALFORMED[] = "the request is malformed";
// The rig also looks for these words in a program on the PC, to tell it from its wrappers.
static const char OUT_OF_TURN[] = "the request is out of turn";

static uint64_t take(reader* from, size_t size) {
    if (size > from->left) {
        from->is_short = true;
        return 0;
    }
    from->left -= size;
    from->at += size;
    return aerorig_get(from->at - size, size);
}

static void take_codes(reader* from, aerorig_codes* list) {
    size_t count = (size_t)take(from, 1);
    from->is_short |= count > AERORIG_MOST_CODES;
    for (list->count = 0; list->count < count && !from->is_short; list->count++) {
        list->codes[list->count] = (uint16_t)take(from, 2);
    }
}

static void take_text(reader* from, char* text, size_t room) {
    size_t size = (size_t)take(from, 1);
    from->is_short |= size >= room;
    while (size-- && !from->is_short) {
        *text++ = (char)take(from, 1);
    }
    *text = '\0';
}

static void put(uint64_t value, size_t size) {
    aerorig_put(kit.reply + kit.reply_bytes, value, size);
    kit.reply_bytes += size;
}

static void count_cycles(bool from_now_on) {
    if (kit.port->cycles && from_now_on != kit.is_counting) {
        uint64_t now = kit.port->cycles();
        if (kit.is_counting) {
            bool is_sound = now >= kit.counted_from && kit.cycles != RAN_BACKWARDS;
            kit.cycles = is_sound ? kit.cycles + (now - kit.counted_from) : RAN_BACKWARDS;
        }
        kit.counted_from = now;
    }
    kit.is_counting = from_now_on;
}

// Waiting for the serial line is no work of the stack's.
static void output(uint8_t kind, const void* bytes, size_t size) {
    bool was_counting = kit.is_counting;
    if (kit.may_output) {
        count_cycles(false);
        aerorig_line_output(kind, bytes, size);
        count_cycles(was_counting);
    }
}

static void output_text(uint8_t kind, const char* text) {
    size_t size;
    for (; (size = aerorig_text_bytes(text)) == AERORIG_PIECE_BYTES; text += size) {
        output(OUTPUT_PIECE, text, size);
    }
    output(kind, text, size);
}

static const char* describe(void) {
    const aerorig_port* port = kit.port;
    uint32_t can = port->can;
    size_t image_bytes = port->image ? port->image_bytes : 0;
    if (!(port->buffer && port->configure && port->load && port->open && port->close &&
          port->take_datagram && port->run_timer && port->send && port->report &&
          (port->start || !(can & AERORIG_CLIENT)))) {
        return "the port lacks its buffer, or a callback that it must have";
    }
    if (((can & AERORIG_KEY_UPDATE) && !port->update_keys) ||
        ((can & AERORIG_RESUMPTION) && !port->save)) {
        return "the port declares key updates or resumption, and lacks the callback for that";
    }
    if (port->cycles && !port->cycles_per_s) {
        return "the port has `cycles`, and lacks `cycles_per_s`";
    }
    kit.may_output = true;
    output_text(OUTPUT_TEXT, port->stack);
    output_text(OUTPUT_TEXT, port->processor);
    output_text(OUTPUT_TEXT, port->algorithms);
    put(can, 4);
    put(port->buffer_bytes, 4);
    put(port->least_mtu, 2);
    put(port->most_mtu, 2);
    put(port->cycles ? port->cycles_per_s : 0, 4);
    put(IS_FOR_LINUX, 1);
    put(image_bytes, 4);
    aerorig_sha256(port->image, image_bytes, kit.reply + kit.reply_bytes);
    kit.reply_bytes += AERORIG_HASH_BYTES;
    return NULL;
}

static void end_session(void) {
    if (kit.phase != NO_SESSION) {
        kit.port->close();
    }
    kit.phase = NO_SESSION;
}

static void take_timers(reader* from) {
    kit.settings.timer_ms = (uint32_t)take(from, 4);
    kit.settings.longest_timer_ms = (uint32_t)take(from, 4);
}

static void clear_report(void) {
    static const aerorig_report blank = {.deadline_us = AERORIG_NO_TIMER};
    kit.report = blank;
}

static const char* configure(reader* from) {
    aerorig_settings* settings = &kit.settings;
    if (kit.phase != NO_SESSION) {
        return OUT_OF_TURN;
    }
    if (from->left < AERORIG_SEED_BYTES) {
        return MALFORMED;
    }
    aerorig_seed(from->at);
    from->at += AERORIG_SEED_BYTES;
    from->left -= AERORIG_SEED_BYTES;
    kit.unix_time = kit.first_unix_time = (int64_t)take(from, 6);
    kit.now_us = 0;
    settings->use = (uint32_t)take(from, 4);
    settings->cipher_suite = (uint16_t)take(from, 2);
    settings->mtu = (uint16_t)take(from, 2);
    take_timers(from);
    settings->connection_id_bytes = (uint8_t)take(from, 1);
    take_codes(from, &settings->groups);
    take_codes(from, &settings->curves);
    take_codes(from, &settings->signatures);
    take_text(from, settings->peer_name, sizeof settings->peer_name);
    take_text(from, settings->options, sizeof settings->options);
    if (from->is_short || from->left) {
        return MALFORMED;
    }
    clear_report();
    kit.phase = CONFIGURED;
    return kit.port->configure(settings);
}

static const char* load(reader* from) {
    uint64_t item = take(from, 4);
    if (item < AERORIG_TRUSTED_CERTIFICATE || item > AERORIG_SAVED_SESSION) {
        return MALFORMED;
    }
    return kit.port->load((aerorig_item)item, from->at, from->left);
}

// A stack that has failed or been closed is called no more, as an application would leave it.
static void ask_for_report(void) {
    count_cycles(false);
    clear_report();
    kit.port->report(&kit.report);
    if (kit.report.state == AERORIG_FAILED || kit.report.state == AERORIG_CLOSED) {
        kit.report.deadline_us = AERORIG_NO_TIMER;
        kit.phase = ENDED;
        output_text(OUTPUT_ERROR, kit.report.error);
    }
}

// Gives the reason why a message or a key update was not sent.
static const char* act(action what, const reader* data, uint32_t source) {
    const aerorig_port* port = kit.port;
    switch (what) {
        case ACTION_START:
            if (port->start) {
                port->start();
            }
            return NULL;
        case ACTION_DATAGRAM:
            port->take_datagram(data->at, data->left, source);
            return NULL;
        case ACTION_SEND:
            return port->send(data->at, data->left);
        case ACTION_SHUT_DOWN:
            if (port->shut_down) {
                port->shut_down();
            }
            return NULL;
        default:
            return port->update_keys ? port->update_keys(what == ACTION_UPDATE_BOTH_KEYS)
                                     : "the port can't update its keys";
    }
}

static const char* step(reader* from) {
    const aerorig_report* report = &kit.report;
    uint64_t now_us = take(from, 8), elapsed_s = take(from, 4);
    uint64_t source = take(from, 3), what = take(from, 1);
    bool timer_expired;
    if (from->is_short || what > ACTION_SHUT_DOWN || now_us < kit.now_us) {
        return MALFORMED;
    }
    kit.now_us = now_us;
    kit.unix_time = kit.first_unix_time + (int64_t)elapsed_s;
    kit.cycles = 0;
    kit.may_output = true;
    timer_expired = report->deadline_us != AERORIG_NO_TIMER && now_us >= report->deadline_us;
    if (timer_expired) {
        count_cycles(true);
        kit.port->run_timer();
        ask_for_report();
    }
    if (kit.phase == OPEN && what != ACTION_NONE) {
        const char* unsent;
        count_cycles(true);
        unsent = act((action)what, from, (uint32_t)source);
        count_cycles(false);
        if (unsent) {
            output_text(OUTPUT_UNSENT, unsent);
        }
        ask_for_report();
    }
    put((uint64_t)report->state, 1);
    put(timer_expired, 1);
    put(report->deadline_us, 8);
    put(kit.cycles, 8);
    put(report->peak_heap_bytes, 4);
    put(report->peak_stack_bytes, 4);
    put(report->agreed, 4);
    put(report->cipher_suite, 2);
    put(report->group, 2);
    put(report->signature, 2);
    put(report->peer_signature, 2);
    put(report->peer_address, 4);
    return NULL;
}

// Gives the reason for a refusal.
static const char* obey(const aerorig_request* request) {
    reader from = {kit.port->buffer, request->size, false};
    const char* refusal;
    switch (request->kind) {
        case REQUEST_SYNC:
            end_session();
            put(AERORIG_PROTOCOL_VERSION, 1);
            return NULL;
        case REQUEST_DESCRIBE:
            return describe();
        case REQUEST_CONFIGURE:
            return configure(&from);
        case REQUEST_LOAD:
            return kit.phase == CONFIGURED ? load(&from) : OUT_OF_TURN;
        case REQUEST_OPEN:
            refusal = kit.phase == CONFIGURED ? kit.port->open() : OUT_OF_TURN;
            kit.phase = refusal ? kit.phase : OPEN;
            return refusal;
        case REQUEST_STEP:
            return kit.phase >= OPEN ? step(&from) : OUT_OF_TURN;
        case REQUEST_RETIME:
            if (from.left != 8) {
                return MALFORMED;
            }
            take_timers(&from);
            return NULL;
        case REQUEST_SAVE:
            kit.may_output = true;
            return kit.phase == OPEN && kit.port->save ? kit.port->save() : OUT_OF_TURN;
        case REQUEST_CLOSE:
            end_session();
            return NULL;
        case REQUEST_PING:
            return NULL;
        default:
            return "the request is unknown";
    }
}

void aerorig_serve(const aerorig_port* port) {
    aerorig_request request;
    kit.port = port;
    kit.phase = NO_SESSION;
    aerorig_line_begin(port);
    while (aerorig_line_await(&request)) {
        const char* refusal;
        kit.reply_bytes = 0;
        refusal = obey(&request);
        kit.may_output = false;
        if (refusal) {
            aerorig_line_refuse(refusal);
        } else {
            aerorig_line_reply(REPLY_DONE, kit.reply, kit.reply_bytes);
        }
    }
    end_session();
}

void aerorig_transmit(const uint8_t* datagram, size_t size) {
    output(OUTPUT_DATAGRAM, datagram, size);
}

void aerorig_deliver(const uint8_t* message, size_t size) { output(OUTPUT_MESSAGE, message, size); }

void aerorig_keep(const uint8_t* session, size_t size) { output(OUTPUT_SESSION, session, size); }

void aerorig_log_secret(const char* label, const uint8_t client_random[32], const uint8_t* secret,
                        size_t size) {
    output(OUTPUT_PIECE, client_random, CLIENT_RANDOM_BYTES);
    output(OUTPUT_PIECE, label, aerorig_text_bytes(label) + 1);
    output(OUTPUT_SECRET, secret, size);
}

uint64_t aerorig_now_us(void) { return kit.now_us; }

int64_t aerorig_unix_time(void) { return kit.unix_time; }
