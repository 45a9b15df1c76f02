// Mbed TLS 2.28 or 3.6, in DTLS 1.2.

#include <mbedtls/error.h>
#include <mbedtls/ssl.h>
#include <mbedtls/ssl_cookie.h>
#include <mbedtls/timing.h>
#include <string.h>
#include <sys/param.h>
#include <sys/random.h>
#include <time.h>

#include "bugs.h"
#include "peer.h"
#include "versions.h"

static const int SUITES[] = {MBEDTLS_TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384,
                             MBEDTLS_TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256, 0};

static mbedtls_ssl_config config;
static mbedtls_ssl_context ssl;
static mbedtls_ssl_cookie_ctx cookies;
static mbedtls_x509_crt authorities, chain;
static mbedtls_x509_crl lists;
static mbedtls_pk_context key;
static long deadline_ms;
// Whether this session has sent more than a request for a cookie.
static bool has_begun;

static long now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void set_timer(void*, uint32_t, uint32_t final_ms) {
    deadline_ms = final_ms ? now_ms() + MIN(final_ms, LONGEST_TIMER_MS) : 0;
}

static int get_timer(void*) { return !deadline_ms ? -1 : now_ms() >= deadline_ms ? 2 : 0; }

static int draw(void*, unsigned char* bytes, size_t count) {
    return !draw_badly(bytes, count) && getrandom(bytes, count, 0) != (ssize_t)count;
}

static int send_datagram(void*, const unsigned char* datagram, size_t size) {
    transmit(datagram, size);
    has_begun = true;
    return (int)size;
}

static int receive_datagram(void*, unsigned char* datagram, size_t room) {
    int size = receive(datagram, room);
    if (size < 0) {
        return MBEDTLS_ERR_SSL_WANT_READ;
    }
    read_carelessly(datagram, (size_t)size);
    if (is_server) {
        size_t bound = bug("cookie-ignores-address") ? sizeof remote.sin_family : sizeof remote;
        mbedtls_ssl_set_client_transport_id(&ssl, (unsigned char*)&remote, bound);
    }
    return size;
}

void stack_set_up(void) {
    mbedtls_ssl_config_defaults(&config, is_server ? MBEDTLS_SSL_IS_SERVER : MBEDTLS_SSL_IS_CLIENT,
                                MBEDTLS_SSL_TRANSPORT_DATAGRAM, MBEDTLS_SSL_PRESET_DEFAULT);
    mbedtls_ssl_conf_rng(&config, draw, NULL);
    mbedtls_ssl_conf_ciphersuites(&config, SUITES);
    allow_algorithms(&config, false, false);
    mbedtls_ssl_conf_handshake_timeout(&config, first_timer_s() * 1000,
                                       first_timer_s() * 1000 << DOUBLINGS);
    if (option("--ca")) {
        require(mbedtls_x509_crt_parse_file(&authorities, option("--ca")) == 0, "bad --ca");
        require(!option("--crl") || mbedtls_x509_crl_parse_file(&lists, option("--crl")) == 0,
                "bad --crl");
        mbedtls_ssl_conf_ca_chain(&config, &authorities, option("--crl") ? &lists : NULL);
        mbedtls_ssl_conf_authmode(&config, MBEDTLS_SSL_VERIFY_REQUIRED);
    }
    if (option("--cert")) {
        require(mbedtls_x509_crt_parse_file(&chain, option("--cert")) == 0, "bad --cert");
        require(read_key(&key, option("--key"), draw) == 0, "bad --key");
        mbedtls_ssl_conf_own_cert(&config, &chain, &key);
    }
    if (is_server) {
        mbedtls_ssl_cookie_init(&cookies);
        require(mbedtls_ssl_cookie_setup(&cookies, draw, NULL) == 0, "no cookie secret");
        // Its default of 60 s is less than a round trip on HF can take.
        mbedtls_ssl_cookie_set_timeout(&cookies, 600);
        mbedtls_ssl_conf_dtls_cookies(&config, mbedtls_ssl_cookie_write, mbedtls_ssl_cookie_check,
                                      &cookies);
    }
    misconfigure(&config, &cookies);
}

void stack_open(void) {
    has_begun = false;
    mbedtls_ssl_init(&ssl);
    log_keys_of(&ssl, &config);
    require(mbedtls_ssl_setup(&ssl, &config) == 0, "no session");
    mbedtls_ssl_set_hostname(&ssl, bug("ignores-name") ? NULL : option("--name"));
    mbedtls_ssl_set_mtu(&ssl, MTU);
    mbedtls_ssl_set_bio(&ssl, NULL, send_datagram, receive_datagram, NULL);
    mbedtls_ssl_set_timer_cb(&ssl, NULL, set_timer, get_timer);
}

State stack_step(bool) {
    // Reading also drives the handshake.
    static unsigned char data[1 << 14];
    int status;
    do {
        if ((status = mbedtls_ssl_read(&ssl, data, sizeof data)) > 0) {
            deliver(data, (size_t)status);
        } else if (status == MBEDTLS_ERR_SSL_HELLO_VERIFY_REQUIRED) {
            mbedtls_ssl_session_reset(&ssl);
            has_begun = false;
        }
    } while (status >= 0 || status == MBEDTLS_ERR_SSL_HELLO_VERIFY_REQUIRED ||
             status == MBEDTLS_ERR_SSL_CLIENT_RECONNECT ||
             (status == MBEDTLS_ERR_SSL_WANT_READ && mbedtls_ssl_check_pending(&ssl)));

    if (status == MBEDTLS_ERR_SSL_PEER_CLOSE_NOTIFY) {
        return CLOSED;
    }
    if (status != MBEDTLS_ERR_SSL_WANT_READ) {
        mbedtls_strerror(status, (char*)data, sizeof data);
        return fail((char*)data);
    }
    if (has_begun) {
        keep_to_remote();
    }
    return handshake_is_over(&ssl) ? ESTABLISHED : HANDSHAKING;
}

int stack_timer_ms(void) {
    long left_ms = deadline_ms - now_ms();
    return !deadline_ms ? NO_TIMER : left_ms < 0 ? 0 : (int)left_ms + 1;
}

void stack_write(const char* data, size_t size) {
    mbedtls_ssl_write(&ssl, (const unsigned char*)data, size);
}

void stack_close(State state) {
    if (state != FAILED) {
        mbedtls_ssl_close_notify(&ssl);
    }
    mbedtls_ssl_free(&ssl);
}
