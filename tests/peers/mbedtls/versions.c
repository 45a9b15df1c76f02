#include "versions.h"

#include <mbedtls/version.h>

#include "peer.h"

// Each list ends at its first zero.
#if MBEDTLS_VERSION_MAJOR >= 3

void allow_algorithms(mbedtls_ssl_config* config, bool also_p192, bool also_sha1) {
    static uint16_t groups[4] = {MBEDTLS_SSL_IANA_TLS_GROUP_SECP384R1,
                                 MBEDTLS_SSL_IANA_TLS_GROUP_SECP256R1};
    static uint16_t signatures[4] = {MBEDTLS_TLS1_3_SIG_ECDSA_SECP384R1_SHA384,
                                     MBEDTLS_TLS1_3_SIG_ECDSA_SECP256R1_SHA256};
    groups[2] = also_p192 ? MBEDTLS_SSL_IANA_TLS_GROUP_SECP192R1 : 0;
    signatures[2] = also_sha1 ? MBEDTLS_TLS1_3_SIG_ECDSA_SHA1 : 0;
    mbedtls_ssl_conf_min_tls_version(config, MBEDTLS_SSL_VERSION_TLS1_2);
    mbedtls_ssl_conf_groups(config, groups);
    mbedtls_ssl_conf_sig_algs(config, signatures);
}

static void log_keys(void*, mbedtls_ssl_key_export_type, const unsigned char* master, size_t size,
                     const unsigned char client_random[32], const unsigned char[32],
                     mbedtls_tls_prf_types) {
    log_secret("CLIENT_RANDOM", client_random, master, size);
}

void log_keys_of(mbedtls_ssl_context* ssl, mbedtls_ssl_config*) {
    mbedtls_ssl_set_export_keys_cb(ssl, log_keys, NULL);
}

int read_key(mbedtls_pk_context* key, const char* path,
             int (*draw)(void*, unsigned char*, size_t)) {
    return mbedtls_pk_parse_keyfile(key, path, NULL, draw, NULL);
}

bool handshake_is_over(mbedtls_ssl_context* ssl) { return mbedtls_ssl_is_handshake_over(ssl); }

#else

void allow_algorithms(mbedtls_ssl_config* config, bool also_p192, bool also_sha1) {
    static mbedtls_ecp_group_id curves[4] = {MBEDTLS_ECP_DP_SECP384R1, MBEDTLS_ECP_DP_SECP256R1};
    static int hashes[4] = {MBEDTLS_MD_SHA384, MBEDTLS_MD_SHA256};
    curves[2] = also_p192 ? MBEDTLS_ECP_DP_SECP192R1 : 0;
    hashes[2] = also_sha1 ? MBEDTLS_MD_SHA1 : 0;
    mbedtls_ssl_conf_min_version(config, MBEDTLS_SSL_MAJOR_VERSION_3, MBEDTLS_SSL_MINOR_VERSION_3);
    mbedtls_ssl_conf_curves(config, curves);
    mbedtls_ssl_conf_sig_hashes(config, hashes);
}

static int log_keys(void*, const unsigned char* master, const unsigned char*, size_t, size_t,
                    size_t, const unsigned char client_random[32], const unsigned char[32],
                    mbedtls_tls_prf_types) {
    log_secret("CLIENT_RANDOM", client_random, master, 48);
    return 0;
}

void log_keys_of(mbedtls_ssl_context*, mbedtls_ssl_config* config) {
    mbedtls_ssl_conf_export_keys_ext_cb(config, log_keys, NULL);
}

int read_key(mbedtls_pk_context* key, const char* path, int (*)(void*, unsigned char*, size_t)) {
    return mbedtls_pk_parse_keyfile(key, path, NULL);
}

bool handshake_is_over(mbedtls_ssl_context* ssl) {
    return ssl->state == MBEDTLS_SSL_HANDSHAKE_OVER;
}

#endif
