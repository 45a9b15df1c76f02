// Gives the rig the secrets with which it reads the wire.

#include "agent.h"

enum { MASTER_SECRET_BYTES = 48 };

static bool has_logged_master_secret;

static void log_secret(const char* label, const void* secret, int size) {
    uint8_t random[32];
    wolfSSL_get_client_random(ssl, random, sizeof random);
    aerorig_log_secret(label, random, secret, (size_t)size);
}

static int log_traffic_secret(WOLFSSL*, int id, const unsigned char* secret, int size, void*) {
    static const char* const LABELS[] = {
        [CLIENT_EARLY_TRAFFIC_SECRET] = "CLIENT_EARLY_TRAFFIC_SECRET",
        [CLIENT_HANDSHAKE_TRAFFIC_SECRET] = "CLIENT_HANDSHAKE_TRAFFIC_SECRET",
        [SERVER_HANDSHAKE_TRAFFIC_SECRET] = "SERVER_HANDSHAKE_TRAFFIC_SECRET",
        [CLIENT_TRAFFIC_SECRET] = "CLIENT_TRAFFIC_SECRET_0",
        [SERVER_TRAFFIC_SECRET] = "SERVER_TRAFFIC_SECRET_0",
    };
    if ((size_t)id < sizeof LABELS / sizeof *LABELS) {
        log_secret(LABELS[id], secret, size);
    }
    return 0;
}

static int log_master_secret(WOLFSSL*, void* secret, int size, void*) {
    has_logged_master_secret = true;
    log_secret("CLIENT_RANDOM", secret, size);
    return 0;
}

void begin_key_log(void) {
    has_logged_master_secret = false;
    wolfSSL_set_tls13_secret_cb(ssl, log_traffic_secret, NULL);
    wolfSSL_set_secret_cb(ssl, log_master_secret, NULL);
}

void log_a_resumed_secret(void) {
    const uint8_t* secret = resumed_master_secret();
    if (secret && !has_logged_master_secret) {
        log_master_secret(ssl, (void*)secret, MASTER_SECRET_BYTES, NULL);
    }
}
