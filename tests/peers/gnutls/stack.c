// GnuTLS, in DTLS 1.2.

#include <errno.h>
#include <gnutls/dtls.h>
#include <gnutls/gnutls.h>
#include <gnutls/x509.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>

#include "peer.h"

static const char PRIORITY[] =
    "NONE:+VERS-DTLS1.2:+AES-256-GCM:+AES-128-GCM:+AEAD:+ECDHE-ECDSA:+GROUP-SECP384R1:"
    "+GROUP-SECP256R1:+SIGN-ECDSA-SHA384:+SIGN-ECDSA-SHA256:+COMP-NULL:+CTYPE-X509";
enum { TIMERS_IN_A_HANDSHAKE = 150 };

static gnutls_certificate_credentials_t credentials;
static gnutls_session_t session;
static gnutls_datum_t cookie_secret;
static bool has_a_peer, is_established;
// A hello with a good cookie, which the session is yet to read.
static unsigned char hello[1 << 16];
static int hello_size;

static const char* weak_priorities(void) {
    return bug("null-cipher")       ? ":+NULL:+SHA1"
           : bug("triple-des")      ? ":+3DES-CBC:+SHA1"
           : bug("anonymous-suite") ? ":+ANON-ECDH:+AES-128-CBC:+SHA1"
           : bug("dtls-1.0")        ? ":+VERS-DTLS1.0:+AES-128-CBC:+SHA1:+SIGN-ECDSA-SHA1"
                                    : "";
}

static ssize_t push(gnutls_transport_ptr_t, const void* datagram, size_t size) {
    transmit(datagram, size);
    return (ssize_t)size;
}

static ssize_t pull(gnutls_transport_ptr_t, void* datagram, size_t room) {
    int size = hello_size < (int)room ? hello_size : (int)room;
    memcpy(datagram, hello, (size_t)size);
    hello_size = 0;
    if (!size && (size = receive(datagram, room)) < 0) {
        gnutls_transport_set_errno(session, EAGAIN);
    }
    return size;
}

static int can_pull(gnutls_transport_ptr_t, unsigned) {
    return hello_size || poll(&(struct pollfd){udp, POLLIN, 0}, 1, 0);
}

static int log_keys(gnutls_session_t, const char* label, const gnutls_datum_t* secret) {
    gnutls_datum_t random;
    gnutls_session_get_random(session, &random, NULL);
    log_secret(label, random.data, secret->data, secret->size);
    return 0;
}

void stack_set_up(void) {
    const gnutls_x509_crt_fmt_t pem = GNUTLS_X509_FMT_PEM;
    gnutls_certificate_allocate_credentials(&credentials);
    require(!option("--ca") ||
                gnutls_certificate_set_x509_trust_file(credentials, option("--ca"), pem) > 0,
            "bad --ca");
    require(!option("--crl") ||
                gnutls_certificate_set_x509_crl_file(credentials, option("--crl"), pem) > 0,
            "bad --crl");
    require(!option("--cert") || gnutls_certificate_set_x509_key_file(credentials, option("--cert"),
                                                                      option("--key"), pem) == 0,
            "bad --cert or --key");
    gnutls_key_generate(&cookie_secret, GNUTLS_COOKIE_KEY_SIZE);
}

static void verify_peer(void) {
    static gnutls_typed_vdata_st expected[2];
    unsigned count = 0;
    if (option("--name")) {
        expected[count++] =
            (gnutls_typed_vdata_st){GNUTLS_DT_DNS_HOSTNAME, (void*)option("--name"), 0};
    }
    if (!bug("ignores-purpose")) {
        char* purpose = is_server ? GNUTLS_KP_TLS_WWW_CLIENT : GNUTLS_KP_TLS_WWW_SERVER;
        expected[count++] = (gnutls_typed_vdata_st){GNUTLS_DT_KEY_PURPOSE_OID, (void*)purpose, 0};
    }
    gnutls_session_set_verify_cert2(session, expected, count,
                                    bug("leaf-as-issuer") ? GNUTLS_VERIFY_DISABLE_CA_SIGN : 0);
    if (is_server) {
        gnutls_certificate_server_set_request(session, GNUTLS_CERT_REQUIRE);
    }
}

static void allow_anonymous_peer(void) {
    void* anonymous;
    if (is_server) {
        gnutls_anon_allocate_server_credentials((gnutls_anon_server_credentials_t*)&anonymous);
        gnutls_anon_set_server_known_dh_params(anonymous, GNUTLS_SEC_PARAM_MEDIUM);
    } else {
        gnutls_anon_allocate_client_credentials((gnutls_anon_client_credentials_t*)&anonymous);
    }
    gnutls_credentials_set(session, GNUTLS_CRD_ANON, anonymous);
}

void stack_open(void) {
    char priority[512];
    snprintf(priority, sizeof priority, "%s%s", PRIORITY, weak_priorities());
    gnutls_init(&session, (is_server ? GNUTLS_SERVER : GNUTLS_CLIENT) | GNUTLS_DATAGRAM |
                              GNUTLS_NONBLOCK |
                              (bug("no-replay-window") ? GNUTLS_NO_REPLAY_PROTECTION : 0));
    require(gnutls_priority_set_direct(session, priority, NULL) == 0, "bad priorities");
    gnutls_credentials_set(session, GNUTLS_CRD_CERTIFICATE, credentials);
    if (option("--ca")) {
        verify_peer();
    }
    if (bug("anonymous-suite")) {
        allow_anonymous_peer();
    }
    gnutls_dtls_set_mtu(session, MTU);
    unsigned timer_ms = (unsigned)first_timer_s() * 1000;
    gnutls_dtls_set_timeouts(session, timer_ms, timer_ms * TIMERS_IN_A_HANDSHAKE);
    gnutls_session_set_keylog_function(session, log_keys);
    gnutls_transport_set_push_function(session, push);
    gnutls_transport_set_pull_function(session, pull);
    gnutls_transport_set_pull_timeout_function(session, can_pull);
    has_a_peer = !is_server;
    is_established = false;
}

// Answers hellos with a cookie, and says whether one has brought a good cookie back.
static bool finds_a_client(void) {
    int size;
    while ((size = receive(hello, sizeof hello)) >= 0) {
        gnutls_dtls_prestate_st state = {0};
        int status = gnutls_dtls_cookie_verify(&cookie_secret, &remote, sizeof remote, hello,
                                               (size_t)size, &state);
        if (status == 0) {
            gnutls_dtls_prestate_set(session, &state);
            hello_size = size;
            keep_to_remote();
            return true;
        }
        if (status == GNUTLS_E_BAD_COOKIE && hello[0] == 22 && hello[13] == 1) {
            // RFC 6347, 4.2.1: the answer has the hello's record number.
            state.record_seq = hello[10];
            gnutls_dtls_cookie_send(&cookie_secret, &remote, sizeof remote, &state, NULL, push);
        }
    }
    return false;
}

static State after(int status, State going_on) {
    if (!gnutls_error_is_fatal(status)) {
        if (status == GNUTLS_E_REHANDSHAKE) {
            gnutls_alert_send(session, GNUTLS_AL_WARNING, GNUTLS_A_NO_RENEGOTIATION);
        }
        return going_on;
    }
    if (status != GNUTLS_E_FATAL_ALERT_RECEIVED && status != GNUTLS_E_TIMEDOUT) {
        gnutls_alert_send_appropriate(session, status);
    }
    return fail(gnutls_strerror(status));
}

State stack_step(bool) {
    if (!has_a_peer && !(has_a_peer = finds_a_client())) {
        return HANDSHAKING;
    }
    if (!is_established) {
        int status = gnutls_handshake(session);
        if (status < 0) {
            return after(status, HANDSHAKING);
        }
        is_established = true;
    }
    static char data[1 << 14];
    ssize_t size;
    while ((size = gnutls_record_recv(session, data, sizeof data)) > 0) {
        deliver(data, (size_t)size);
    }
    return size ? after((int)size, ESTABLISHED) : CLOSED;
}

int stack_timer_ms(void) {
    if (!has_a_peer || is_established) {
        return NO_TIMER;
    }
    // It gives 0 while it waits for the rest of a flight, and has nothing to resend.
    unsigned left_ms = gnutls_dtls_get_timeout(session);
    return left_ms ? (int)left_ms + 1 : 1000;
}

void stack_write(const char* data, size_t size) { gnutls_record_send(session, data, size); }

void stack_close(State state) {
    if (state != FAILED) {
        gnutls_bye(session, GNUTLS_SHUT_WR);
    }
    gnutls_deinit(session);
}
