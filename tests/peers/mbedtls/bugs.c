#include "bugs.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "peer.h"
#include "versions.h"

enum { RECORD_HEADER = 13, HANDSHAKE_HEADER = 12, FINISHED_SIZE = 12, P384_KEY_SIZE = 48 };

static int overlook(void*, mbedtls_x509_crt*, int depth, uint32_t* flags) {
    if (bug("ignores-dates") || (bug("checks-only-the-leafs-dates") && depth > 0)) {
        *flags &= ~(MBEDTLS_X509_BADCERT_EXPIRED | MBEDTLS_X509_BADCERT_FUTURE);
    }
    if (bug("ignores-revocation")) {
        *flags &= ~MBEDTLS_X509_BADCERT_REVOKED;
    }
    if (bug("trusts-any-authority")) {
        *flags &= ~MBEDTLS_X509_BADCERT_NOT_TRUSTED;
    }
    return 0;
}

static int accept_any_cookie(void*, const unsigned char*, size_t size, const unsigned char*,
                             size_t) {
    return size ? 0 : -1;
}

void misconfigure(mbedtls_ssl_config* config, mbedtls_ssl_cookie_ctx* cookies) {
    mbedtls_ssl_conf_verify(config, overlook, NULL);
    if (bug("verification-result-unread")) {
        mbedtls_ssl_conf_authmode(config, MBEDTLS_SSL_VERIFY_OPTIONAL);
    } else if (bug("no-replay-window")) {
        mbedtls_ssl_conf_dtls_anti_replay(config, MBEDTLS_SSL_ANTI_REPLAY_DISABLED);
    } else if (bug("no-cookie")) {
        mbedtls_ssl_conf_dtls_cookies(config, NULL, NULL, NULL);
    } else if (bug("any-cookie")) {
        mbedtls_ssl_conf_dtls_cookies(config, mbedtls_ssl_cookie_write, accept_any_cookie, cookies);
    } else if (bug("weak-curve")) {
        allow_algorithms(config, true, false);
    } else if (bug("sha1-signatures")) {
        allow_algorithms(config, false, true);
    }
}

bool draw_badly(unsigned char* bytes, size_t count) {
    static unsigned state = 1;
    if (!bug("unseeded-generator") && !(bug("fixed-key-share") && count == P384_KEY_SIZE)) {
        return false;
    }
    if (bug("fixed-key-share")) {
        state = 1;
    }
    for (size_t i = 0; i < count; i++) {
        bytes[i] = (unsigned char)(rand_r(&state) >> 8);
    }
    return true;
}

static size_t uint24(const unsigned char* at) { return at[0] << 16 | at[1] << 8 | at[2]; }

void read_carelessly(const unsigned char* datagram, size_t size) {
    if (size < RECORD_HEADER || datagram[3] || datagram[4]) {
        return;
    }
    const unsigned char* body = datagram + RECORD_HEADER;
    if (bug("plaintext-data") && datagram[0] == MBEDTLS_SSL_MSG_APPLICATION_DATA) {
        deliver(body, size - RECORD_HEADER);
    }
    if (bug("fragment-overflow") && datagram[0] == MBEDTLS_SSL_MSG_HANDSHAKE &&
        size >= RECORD_HEADER + HANDSHAKE_HEADER &&
        uint24(body + 6) + uint24(body + 9) > uint24(body + 1)) {
        abort();  // As a hardened build does, when a copy runs past its buffer.
    }
    if (datagram[0] == MBEDTLS_SSL_MSG_HANDSHAKE && size >= RECORD_HEADER + HANDSHAKE_HEADER &&
        uint24(body + 1) && !uint24(body + 9)) {
        while (bug("empty-fragment-loops")) {  // As a parser does that never advances.
        }
        if (bug("empty-fragment-blocks")) {
            pause();
        }
    }
}

// The linker's --wrap sends the library's own calls here.
#define SIGNATURE_CHECK                                                                           \
    mbedtls_pk_context *key, mbedtls_md_type_t type, const unsigned char *hash, size_t hash_size, \
        const unsigned char *signature, size_t size

int __real_mbedtls_pk_verify(SIGNATURE_CHECK);
int __wrap_mbedtls_pk_verify(SIGNATURE_CHECK) {
    int status = __real_mbedtls_pk_verify(key, type, hash, hash_size, signature, size);
    return bug("signature-unchecked") ? 0 : status;
}

int __real_mbedtls_pk_verify_restartable(SIGNATURE_CHECK, void* restart);
int __wrap_mbedtls_pk_verify_restartable(SIGNATURE_CHECK, void* restart) {
    int status =
        __real_mbedtls_pk_verify_restartable(key, type, hash, hash_size, signature, size, restart);
    return bug("signature-unchecked") ? 0 : status;
}

int __real_mbedtls_ct_memcmp(const void* one, const void* other, size_t size);
int __wrap_mbedtls_ct_memcmp(const void* one, const void* other, size_t size) {
    bool skips = bug("finished-unchecked") && size == FINISHED_SIZE;
    return skips ? 0 : __real_mbedtls_ct_memcmp(one, other, size);
}
