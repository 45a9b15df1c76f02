// What outlasts a connection: a client's session, and a server's ticket keys and session cache.

#include <limits.h>

#include "agent.h"
// The settings come first.
#include <wolfssl/wolfcrypt/chacha20_poly1305.h>

static WOLFSSL_SESSION* to_offer;

static const char* save_client(void) {
    WOLFSSL_SESSION* session = wolfSSL_get_session(ssl);
    int size = wolfSSL_i2d_SSL_SESSION(session, NULL);
    if (size <= 0) {
        return "wolfSSL has no session to save";
    }
    uint8_t *saved = XMALLOC((size_t)size, NULL, DYNAMIC_TYPE_SESSION), *end = saved;
    wolfSSL_i2d_SSL_SESSION(session, &end);
    aerorig_keep(saved, (size_t)size);
    XFREE(saved, NULL, DYNAMIC_TYPE_SESSION);
    return NULL;
}

// The cache is also the record of the tickets that may still carry early data, once each.
static const char* save_server(void) {
    int cache_bytes = wolfSSL_get_session_cache_memsize();
    size_t size = (size_t)cache_bytes + WOLFSSL_TICKET_KEYS_SZ;
    uint8_t* saved = XMALLOC(size, NULL, DYNAMIC_TYPE_SESSION);
    bool is_whole = wolfSSL_memsave_session_cache(saved, cache_bytes) == WOLFSSL_SUCCESS &&
                    wolfSSL_CTX_get_tlsext_ticket_keys(context, saved + cache_bytes,
                                                       WOLFSSL_TICKET_KEYS_SZ) == WOLFSSL_SUCCESS;
    if (is_whole) {
        aerorig_keep(saved, size);
    }
    XFREE(saved, NULL, DYNAMIC_TYPE_SESSION);
    return is_whole ? NULL : "wolfSSL can't save its sessions";
}

const char* save_session(void) { return uses(AERORIG_SERVER) ? save_server() : save_client(); }

const char* restore_session(const uint8_t* saved, size_t size) {
    if (uses(AERORIG_CLIENT)) {
        to_offer = wolfSSL_d2i_SSL_SESSION(NULL, &saved, (long)size);
        return to_offer ? NULL : "wolfSSL can't read the saved session";
    }
    int cache_bytes = wolfSSL_get_session_cache_memsize();
    if (size != (size_t)cache_bytes + WOLFSSL_TICKET_KEYS_SZ) {
        return "another build saved these sessions";
    }
    TRY(wolfSSL_memrestore_session_cache(saved, cache_bytes), "the saved sessions");
    TRY((int)wolfSSL_CTX_set_tlsext_ticket_keys(context, (uint8_t*)saved + cache_bytes,
                                                WOLFSSL_TICKET_KEYS_SZ),
        "the saved ticket keys");
    // This context stands for the same server, which a new one would otherwise not trust itself
    // to be (RFC 8446, 8.2).
    wolfSSL_CTX_no_early_data_fresh_start_check(context);
    return NULL;
}

const char* offer_saved_session(void) {
    if (to_offer) {
        TRY(wolfSSL_set_session(ssl, to_offer), "the saved session");
    }
    return NULL;
}

void forget_sessions(void) {
    wolfSSL_SESSION_free(to_offer);
    to_offer = NULL;
    wolfSSL_CTX_flush_sessions(context, LONG_MAX);
}
