"""The guide's port with seeded bugs, of which the bench file's `options` chooses one."""

from tests.kit.guide import port_for
from tests.peers.stacks import installed_version

_HEAD = """
#include <stdio.h>
#include <stdlib.h>
#ifndef MBEDTLS_PRIVATE
#define MBEDTLS_PRIVATE(member) member
#endif
#define BUG(name) (settings && !strcmp(settings->options, name))
static uint8_t image[4096];
// It happens once, so that the next test can show the recovery.
static int first_time(void) { return access("happened", F_OK) && !fclose(fopen("happened", "w")); }
"""
_MISHAPS = r"""
    if (BUG("prints")) dprintf(1, "got %zu bytes ~ fine\r\nno line end", size);
    if (BUG("hangs") && first_time()) dprintf(1, "last words\n"), pause();
    if (BUG("crashes") && first_time()) abort();
    if (BUG("panics") && first_time()) aerorig_panic("HardFault at 0x08001234"), pause();
    if (BUG("reboots") && first_time()) execl("/proc/self/exe", "port", NULL);
    while (BUG("floods")) aerorig_transmit(image, sizeof image);
"""
_LIES = """
    int state = s.ssl.MBEDTLS_PRIVATE(state);
    if (BUG("established-early") && state >= MBEDTLS_SSL_SERVER_CHANGE_CIPHER_SPEC) {
        report->state = AERORIG_ESTABLISHED;
        report->cipher_suite = settings->cipher_suite;
        report->agreed = AERORIG_DTLS_1_2 | AERORIG_VERIFY_PEER;
    }
    if (BUG("established-after-refusing") && s.error) report->state = AERORIG_ESTABLISHED;
    if (BUG("claims-verified")) report->agreed |= AERORIG_VERIFY_PEER;
    if (BUG("claims-1.3")) report->agreed ^= AERORIG_DTLS_1_2 | AERORIG_DTLS_1_3;
    if (BUG("claims-ml-kem")) report->group = 0x11EC;
    if (BUG("claims-ml-dsa")) report->peer_signature = 0x0905;
    if (BUG("claims-a-suite")) report->cipher_suite = 0xC02B;
    if (BUG("timer-stays-due")) report->deadline_us = 0;
"""
_IMAGE = """
    FILE* flashed = fopen("flashed.bin", "rb");
    aerorig_port changed = port;
    changed.image = image;
    changed.image_bytes = flashed ? fread(image, 1, sizeof image, flashed) : 0;
    if (getenv("PLAIN_PORT")) changed.cycles = NULL, changed.can ^= AERORIG_KEY_LOG | AERORIG_CRL;
    aerorig_serve(&changed);
"""
_EDITS = {
    '#include "aerorig.h"\n': f'#include "aerorig.h"\n{_HEAD}',
    "s.verifies = ": 's.verifies = !BUG("no-verification") && !BUG("claims-verified") && ',
    "&s.trusted, &s.lists": '&s.trusted, BUG("ignores-revocation") ? NULL : &s.lists',
    "&s.ssl, settings->mtu": '&s.ssl, BUG("ignores-mtu") ? 0 : settings->mtu',
    "!(settings->use & AERORIG_COOKIE)": 'BUG("no-cookie") || !(settings->use & AERORIG_COOKIE)',
    "aerorig_log_secret(": 'if (!getenv("PLAIN_PORT")) aerorig_log_secret(',
    "case AERORIG_OWN_CERTIFICATE: ": (
        'case AERORIG_OWN_CERTIFICATE: if (BUG("short-chain") && s.chain.version) return NULL; '
    ),
    "s.from = from;\n": f's.from = BUG("ignores-address") ? 0 : from;\n{_MISHAPS}',
    "            report->agreed |= AERORIG_VERIFY_PEER;\n    }\n": (
        f"            report->agreed |= AERORIG_VERIFY_PEER;\n    }}\n{_LIES}"
    ),
    "* settings->timer_ms": '* (BUG("ignores-timer") ? 1000 : settings->timer_ms)',
    "aerorig_random(bytes, size);": (
        'if (BUG("constant-random")) memset(bytes, 7, size); else aerorig_random(bytes, size);'
    ),
    "    int status = mbedtls_ssl_write(": (
        'if (BUG("leaks")) aerorig_transmit(message, size);\n'
        'if (BUG("chatters")) aerorig_transmit((const uint8_t*)"hello", 5);\n'
        'if (BUG("counts")) aerorig_transmit((const uint8_t*)"12345", 5);\n'
        'if (BUG("comments")) aerorig_transmit((const uint8_t*)"# sent", 6);\n'
        "int status = mbedtls_ssl_write("
    ),
    "(uint64_t)clock()": 'BUG("stuck-counter") ? 5 : BUG("wraps") ? ~clock() : clock()',
    "    aerorig_serve(&port);\n": _IMAGE,
}


def seeded_source():
    source = port_for(installed_version("mbedtls"))
    for old, new in _EDITS.items():
        assert source.count(old) == 1, old
        source = source.replace(old, new)
    return source
