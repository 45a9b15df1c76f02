// Drives an open session: its datagrams, its timer, and the address of its peer.

#include <string.h>

#include "agent.h"
#include "platform.h"

// wolfSSL doubles its timeout at each expiry, and gives up once that has reached a limit. It counts
// in whole seconds, so here it only counts the doublings, and the 13th expiry is the last.
enum { LAST_DOUBLING = 1 << 12 };

typedef struct {
    aerorig_state state;
    const char* error;
    uint64_t deadline_us;
    int64_t noted_resend_ms;
    const uint8_t* datagram;  // Until wolfSSL has read it.
    size_t datagram_bytes;
    bool timer_is_quick, has_sent, sent_in_this_step;
} connection;

static connection now;

static int receive(WOLFSSL*, char* bytes, int room, void*) {
    if (!now.datagram) {
        return WOLFSSL_CBIO_ERR_WANT_READ;
    }
    size_t size = now.datagram_bytes < (size_t)room ? now.datagram_bytes : (size_t)room;
    memcpy(bytes, now.datagram, size);
    now.datagram = NULL;
    wolfSSL_dtls_set_mtu(ssl, settings->mtu);
    return (int)size;
}

static int transmit(WOLFSSL*, char* bytes, int size, void*) {
    now.has_sent = now.sent_in_this_step = true;
    log_a_resumed_secret();
    aerorig_transmit((const uint8_t*)bytes, (size_t)size);
    return size;
}

void begin_connection(void) {
    now = (connection){.deadline_us = AERORIG_NO_TIMER};
    wolfSSL_SSLSetIORecv(ssl, receive);
    wolfSSL_SSLSetIOSend(ssl, transmit);
    wolfSSL_dtls_set_using_nonblock(ssl, 1);
    wolfSSL_dtls_set_timeout_max(ssl, LAST_DOUBLING);
}

static bool is_over(void) { return now.state == AERORIG_FAILED || now.state == AERORIG_CLOSED; }

static void fail(const char* why) {
    now.state = AERORIG_FAILED;
    now.error = why;
}

// Says whether a call that gave `status` left application data to read.
static bool take_outcome(int status) {
    int error = wolfSSL_get_error(ssl, status);
    if (error == WOLFSSL_ERROR_ZERO_RETURN) {
        now.state = AERORIG_CLOSED;
    } else if (error != WOLFSSL_ERROR_WANT_READ && error != APP_DATA_READY) {
        fail(explain("", error));
    }
    return error == APP_DATA_READY;
}

// A server that keeps no state until a cookie comes back has no peer yet.
static bool has_a_peer(void) { return now.has_sent && wolfSSL_is_stateful(ssl); }

static void set_timer(bool heard) {
    if (strcmp(settings->options, STOCK_RESENDS) != 0) {
        space_resends_by(settings->timer_ms, &now.noted_resend_ms);
    }
    // Soon after part of a DTLS 1.3 flight, wolfSSL acknowledges what it has (RFC 9147, 7.1).
    bool is_quick = uses(AERORIG_DTLS_1_3) && wolfSSL_dtls13_use_quick_timeout(ssl);
    bool has_work = now.state == AERORIG_HANDSHAKING ||
                    (uses(AERORIG_DTLS_1_3) && wolfSSL_dtls13_has_pending_msg(ssl)) ||
                    (is_quick && owes_an_ack());
    if (is_over() || !has_a_peer() || !has_work) {
        now.deadline_us = AERORIG_NO_TIMER;
    } else if (now.deadline_us == AERORIG_NO_TIMER || now.sent_in_this_step ||
               (heard && is_quick)) {
        uint64_t ms =
            (uint64_t)settings->timer_ms * (uint64_t)wolfSSL_dtls_get_current_timeout(ssl);
        ms = ms < settings->longest_timer_ms ? ms : settings->longest_timer_ms;
        now.deadline_us = aerorig_now_us() + ms * (is_quick ? 250 : 1000);
        now.timer_is_quick = is_quick;
    }
    now.sent_in_this_step = false;
}

static int read_early_data(uint8_t* message, int room) {
    int size = 0, status = 0;
#ifdef WOLFSSL_EARLY_DATA
    status = wolfSSL_read_early_data(ssl, message, room, &size);
#endif
    (void)message, (void)room;
    return size > 0 ? size : status;
}

static void read_messages(bool early) {
    int room = (int)now.datagram_bytes + 1, size;
    uint8_t* message = XMALLOC((size_t)room, NULL, DYNAMIC_TYPE_TMP_BUFFER);
    do {
        size = early ? read_early_data(message, room) : wolfSSL_read(ssl, message, room);
        if (size > 0) {
            aerorig_deliver(message, (size_t)size);
        }
    } while (size > 0 || (!(early && size == 0) && take_outcome(size)));
    XFREE(message, NULL, DYNAMIC_TYPE_TMP_BUFFER);
}

static void shake_hands(void) {
    if (uses(AERORIG_SERVER) && uses(AERORIG_EARLY_DATA)) {
        read_messages(true);
        if (is_over() || !wolfSSL_is_init_finished(ssl)) {
            return;
        }
    }
    int status;
    while (!is_over() && (status = wolfSSL_negotiate(ssl)) != WOLFSSL_SUCCESS) {
        if (!take_outcome(status)) {
            return;
        }
        read_messages(false);
    }
    if (!is_over()) {
        now.state = AERORIG_ESTABLISHED;
    }
}

void advance(void) {
    bool heard = now.datagram != NULL;
    if (now.state == AERORIG_HANDSHAKING) {
        shake_hands();
    }
    if (now.state == AERORIG_ESTABLISHED) {
        read_messages(false);
    }
    now.datagram = NULL;
    set_timer(heard);
}

static uint32_t peer_address(void) {
    uint32_t address = 0;
    unsigned size = sizeof address;
    wolfSSL_dtls_get_peer(ssl, &address, &size);
    return address;
}

// A session is found by its peer's address, or else by the connection ID in the datagram.
static bool is_for_this_session(const uint8_t* datagram, size_t size, uint32_t from) {
    if (!has_a_peer()) {
        return wolfSSL_dtls_set_peer(ssl, &from, sizeof from) == WOLFSSL_SUCCESS;
    }
    if (from == peer_address()) {
        return true;
    }
#ifdef WOLFSSL_DTLS_CID
    unsigned char* own;
    const uint8_t* id = wolfSSL_dtls_cid_parse(datagram, size, settings->connection_id_bytes);
    if (id && wolfSSL_dtls_cid_get0_rx(ssl, &own) == WOLFSSL_SUCCESS &&
        memcmp(id, own, settings->connection_id_bytes) == 0) {
        follow_if_authentic(&from);
        return true;
    }
#endif
    (void)datagram, (void)size;
    return false;
}

void take_datagram(const uint8_t* datagram, size_t size, uint32_t from) {
    if (is_over() || size == 0 || !is_for_this_session(datagram, size, from)) {
        return;
    }
    now.datagram = datagram;
    now.datagram_bytes = size;
    // wolfSSL makes room for little more than its own MTU, and the peer's may be larger.
    if (size > settings->mtu) {
        wolfSSL_dtls_set_mtu(ssl, (word16)(size < LARGEST_MTU ? size : LARGEST_MTU));
    }
    advance();
    wolfSSL_dtls_set_mtu(ssl, settings->mtu);
#ifdef WOLFSSL_DTLS_CID
    follow_if_authentic(NULL);
    forget_an_empty_id_at_a_retry();
#endif
}

void run_timer(void) {
    now.deadline_us = AERORIG_NO_TIMER;
    int status = now.timer_is_quick ? time_out_without_resending() : wolfSSL_dtls_got_timeout(ssl);
    if (status != WOLFSSL_SUCCESS) {
        fail("the peer did not answer the last resend");
    }
    set_timer(false);
}

const char* send_message(const uint8_t* message, size_t size) {
    int status;
    if (now.state == AERORIG_ESTABLISHED) {
        status = wolfSSL_write(ssl, message, (int)size);
#ifdef WOLFSSL_EARLY_DATA
    } else if (uses(AERORIG_CLIENT) && uses(AERORIG_EARLY_DATA) && !now.has_sent) {
        int written;
        status = wolfSSL_write_early_data(ssl, message, (int)size, &written);
#endif
    } else {  // A server could write, but to a peer that has proved nothing yet.
        return "the handshake is not over";
    }
    now.sent_in_this_step = false;  // A message must not put off a resend.
    set_timer(false);
    return status == (int)size ? NULL
                               : explain("wolfSSL sends nothing", wolfSSL_get_error(ssl, status));
}

const char* update_keys(bool ask_peer_too) {
    const char* refusal = choose_next_key_update(ask_peer_too);
    if (refusal) {
        return refusal;
    }
    TRY(wolfSSL_update_keys(ssl), "to update its keys");
    set_timer(false);
    return NULL;
}

void shut_down(void) { wolfSSL_shutdown(ssl); }

static void report_agreement(aerorig_report* report) {
    report->agreed = wolfSSL_version(ssl) == DTLS1_3_VERSION ? AERORIG_DTLS_1_3 : AERORIG_DTLS_1_2;
    report->cipher_suite = (uint16_t)wolfSSL_get_current_cipher_suite(ssl);
    report_keys(report);
#ifdef WOLFSSL_DTLS_CID
    report->agreed |= wolfSSL_dtls_cid_is_enabled(ssl) ? AERORIG_CONNECTION_ID : 0;
#endif
#ifdef WOLFSSL_EARLY_DATA
    if (wolfSSL_get_early_data_status(ssl) == WOLFSSL_EARLY_DATA_ACCEPTED) {
        report->agreed |= AERORIG_EARLY_DATA;
    }
#endif
}

void report_state(aerorig_report* report) {
    report->state = now.state;
    report->error = now.error;
    report->deadline_us = now.deadline_us;
    report->peer_address = peer_address();
    report->peak_heap_bytes = peak_heap_bytes();
    // The search for the stack's peak would leave the CPU's caches cold for the next step.
    report->peak_stack_bytes = now.state == AERORIG_HANDSHAKING ? 0 : peak_stack_bytes();
    if (now.state == AERORIG_ESTABLISHED) {
        report_agreement(report);
    }
}
