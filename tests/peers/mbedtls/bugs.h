// The bugs that `--bug` seeds in the Mbed TLS peer. Without that option, none of these acts.
#pragma once

#include <mbedtls/ssl.h>
#include <mbedtls/ssl_cookie.h>
#include <stdbool.h>

void misconfigure(mbedtls_ssl_config* config, mbedtls_ssl_cookie_ctx* cookies);
// Says whether it has filled `bytes` in place of the kernel's generator.
bool draw_badly(unsigned char* bytes, size_t count);
void read_carelessly(const unsigned char* datagram, size_t size);
