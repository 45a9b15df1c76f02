// Declares what this build can do, and gives wolfSSL the rig's clock and randomness.

#include <wolfssl/version.h>

#include "agent.h"
#include "platform.h"

#define ALWAYS_CAN                                                                               \
    (AERORIG_CLIENT | AERORIG_DTLS_1_3 | AERORIG_KEY_UPDATE | AERORIG_KEY_LOG | AERORIG_SEEDED | \
     AERORIG_JOINED_CHAIN)
#define AES_GCM " TLS_AES_256_GCM_SHA384 TLS_AES_128_GCM_SHA256"

#if LEAST_LEVEL == 1
#define ALGORITHMS "ML-KEM-512 ML-DSA-44" AES_GCM
#elif LEAST_LEVEL == 3
#define ALGORITHMS "ML-KEM-768 ML-DSA-65" AES_GCM
#elif LEAST_LEVEL == 5
#define ALGORITHMS "ML-KEM-1024 ML-DSA-87" AES_GCM
#else
#define ON_BOTH                                                                              \
    "X25519MLKEM768 SecP256r1MLKEM768 SecP384r1MLKEM1024 X25519_ML-KEM-512 P256_ML-KEM-512 " \
    "P384_ML-KEM-768 ML-KEM-512 ML-KEM-768 ML-KEM-1024 P-384 P-256 X25519 "                  \
    "ECDSA-P384 ECDSA-P256 ML-DSA-44 ML-DSA-65 ML-DSA-87" AES_GCM                            \
    " TLS_CHACHA20_POLY1305_SHA256 TLS_AES_128_CCM_SHA256 TLS_AES_128_CCM_8_SHA256"          \
    " TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384 TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256"       \
    " TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256 TLS_ECDHE_ECDSA_WITH_AES_128_CCM"        \
    " TLS_ECDHE_ECDSA_WITH_AES_128_CCM_8 TLS_ECDHE_ECDSA_WITH_AES_256_CCM_8"
#ifdef FOR_STM32
#define ALGORITHMS ON_BOTH
#else
#define ALGORITHMS                                                                 \
    ON_BOTH                                                                        \
    " P521_ML-KEM-1024 P-521 ECDSA-P521 Ed25519 Ed448 RSA-2048 RSA-3072 RSA-4096"  \
    " TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384 TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256" \
    " TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256"
#endif
#endif

time_t agent_unix_time(time_t* result) {
    time_t now = (time_t)aerorig_unix_time();
    if (result) {
        *result = now;
    }
    return now;
}

word32 LowResTimer(void) { return (word32)aerorig_unix_time(); }

sword64 TimeNowInMilliseconds(void) {
    return aerorig_unix_time() * 1000 + (sword64)(aerorig_now_us() / 1000 % 1000);
}

// This only seeds wolfSSL's own generator, whose code, memory and time are thus counted.
int agent_entropy(unsigned char* bytes, unsigned int size) {
    aerorig_random(bytes, size);
    return 0;
}

void serve_with_wolfssl(aerorig_port* port) {
    port->stack = "wolfSSL " LIBWOLFSSL_VERSION_STRING;
    port->algorithms = ALGORITHMS;
    port->most_mtu = LARGEST_MTU;
    port->can = ALWAYS_CAN;
#ifndef LEAST_LEVEL
    port->can |= AERORIG_SERVER | AERORIG_DTLS_1_2 | AERORIG_COOKIE | AERORIG_CRL |
                 AERORIG_TICKETS | AERORIG_RESUMPTION | AERORIG_STORED_SESSIONS | AERORIG_PSK |
                 AERORIG_SKIP_KEX | AERORIG_RAW_KEYS | AERORIG_CONNECTION_ID | AERORIG_EARLY_DATA;
    port->save = save_session;
#endif
    port->configure = configure_session;
    port->load = load_item;
    port->open = open_session;
    port->close = close_session;
    port->start = advance;
    port->take_datagram = take_datagram;
    port->run_timer = run_timer;
    port->send = send_message;
    port->report = report_state;
    port->update_keys = update_keys;
    port->shut_down = shut_down;
    aerorig_serve(port);
}
