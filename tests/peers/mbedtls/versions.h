// What Mbed TLS 2.28 and 3.6 do through different functions.
#pragma once

#include <mbedtls/ssl.h>
#include <stdbool.h>

// Allows DTLS 1.2 alone, with P-384 and P-256, and ECDSA with SHA-384 and SHA-256.
void allow_algorithms(mbedtls_ssl_config* config, bool also_p192, bool also_sha1);
// Call it between mbedtls_ssl_init and mbedtls_ssl_setup.
void log_keys_of(mbedtls_ssl_context* ssl, mbedtls_ssl_config* config);
int read_key(mbedtls_pk_context* key, const char* path, int (*draw)(void*, unsigned char*, size_t));
bool handshake_is_over(mbedtls_ssl_context* ssl);
