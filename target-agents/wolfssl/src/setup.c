// Turns the rig's settings into a wolfSSL context and session.

#include <string.h>

#include "agent.h"
#include "platform.h"

enum { MOST_EARLY_BYTES = 1 << 14 };

const aerorig_settings* settings;
WOLFSSL_CTX* context;
WOLFSSL* ssl;

const char* explain(const char* what, int error) {
    static char text[160];
    const char* words = wolfSSL_ERR_reason_error_string((unsigned long)error);
    char number[8] = "", *digit = &number[sizeof number - 1];
    for (int rest = error < 0 ? -error : error; rest && digit > number; rest /= 10) {
        *--digit = (char)('0' + rest % 10);
    }
    const char* parts[] = {what, *what ? ": " : "", words, " (wolfSSL error ", digit, ")"};
    *text = '\0';
    for (size_t i = 0; i < (error ? sizeof parts / sizeof *parts : 1); i++) {
        strncat(text, parts[i], sizeof text - 1 - strlen(text));
    }
    return text;
}

static WOLFSSL_METHOD* method(void) {
#ifndef LEAST_LEVEL
    if (uses(AERORIG_DTLS_1_2)) {
        return uses(AERORIG_SERVER) ? wolfDTLSv1_2_server_method() : wolfDTLSv1_2_client_method();
    }
    if (uses(AERORIG_SERVER)) {
        return wolfDTLSv1_3_server_method();
    }
#endif
    return wolfDTLSv1_3_client_method();
}

const char* configure_session(const aerorig_settings* given) {
    settings = given;
    if (*given->options && strcmp(given->options, STOCK_RESENDS) != 0) {
        return "its only `options` is \"" STOCK_RESENDS "\"";
    }
    restart_peaks();
    TRY(wolfSSL_Init(), "to start");
    if (!(context = wolfSSL_CTX_new(method()))) {
        return "wolfSSL makes no context";
    }
    const char* suite = wolfSSL_get_cipher_name_from_suite((byte)(given->cipher_suite >> 8),
                                                           (byte)given->cipher_suite);
    TRY(wolfSSL_CTX_set_cipher_list(context, suite), "the cipher suite");
    TRY(wolfSSL_CTX_dtls_set_mtu(context, given->mtu), "the MTU");
    // Without this, each handshake message has a datagram of its own.
    TRY(wolfSSL_CTX_set_group_messages(context), "to pack messages");
#ifndef LEAST_LEVEL
    if (uses(AERORIG_SERVER) && !uses(AERORIG_TICKETS | AERORIG_STORED_SESSIONS)) {
        // As in the OpenSSL agent, its DTLS 1.2 hello then has no session ID.
        wolfSSL_CTX_set_session_cache_mode(context, WOLFSSL_SESS_CACHE_OFF);
    }
#endif
    int checks =
        WOLFSSL_VERIFY_PEER | (uses(AERORIG_PSK) ? 0 : WOLFSSL_VERIFY_FAIL_IF_NO_PEER_CERT);
    wolfSSL_CTX_set_verify(context, uses(AERORIG_VERIFY_PEER) ? checks : WOLFSSL_VERIFY_NONE, NULL);
    return NULL;
}

static const char* choose_groups(void) {
    int groups[2 * AERORIG_MOST_CODES], count = 0;
    for (size_t i = 0; i < settings->groups.count; i++) {
        groups[count++] = settings->groups.codes[i];
    }
    // A DTLS 1.2 client must also list the curve of the server's certificate.
    for (size_t i = 0; uses(AERORIG_CLIENT) && i < settings->curves.count; i++) {
        groups[count++] = settings->curves.codes[i];
    }
    TRY(wolfSSL_set_groups(ssl, groups, count), "the key exchanges");
    return NULL;
}

static const char* expect_name(const char* name) {
#ifdef WOLFSSL_IP_ALT_NAME
    if (strchr(name, ':') || !name[strspn(name, "0123456789.")]) {
        TRY(wolfSSL_check_ip_address(ssl, name), "the peer's address");
        return NULL;
    }
#endif
    TRY(wolfSSL_check_domain_name(ssl, name), "the peer's name");
    return NULL;
}

#ifndef LEAST_LEVEL
static const char* set_up_server(void) {
    if (uses(AERORIG_DTLS_1_2)) {  // wolfSSL then always demands a cookie.
        if (!uses(AERORIG_TICKETS)) {
            TRY(wolfSSL_NoTicketTLSv12(ssl), "to leave tickets out");
        }
        return NULL;
    }
    if (!uses(AERORIG_COOKIE)) {
        TRY(wolfSSL_disable_hrr_cookie(ssl), "to leave the cookie out");
    }
    if (!uses(AERORIG_TICKETS)) {
        wolfSSL_no_ticket_TLSv13(ssl);
    }
    if (uses(AERORIG_STORED_SESSIONS)) {
        wolfSSL_set_options(ssl, WOLFSSL_OP_NO_TICKET);  // A ticket then only names a session.
    }
    wolfSSL_set_max_early_data(ssl, uses(AERORIG_EARLY_DATA) ? MOST_EARLY_BYTES : 0);
    return NULL;
}

static const char* take_shortcuts(void) {
    if (uses(AERORIG_CONNECTION_ID)) {
        uint8_t id[UINT8_MAX];
        aerorig_random(id, settings->connection_id_bytes);
        TRY(wolfSSL_dtls_cid_use(ssl), "connection IDs");
        TRY(wolfSSL_dtls_cid_set(ssl, id, settings->connection_id_bytes),
            "so long a connection ID");
    }
    if (uses(AERORIG_SKIP_KEX)) {
        wolfSSL_no_dhe_psk(ssl);
    } else if (uses(AERORIG_DTLS_1_3)) {
        wolfSSL_only_dhe_psk(ssl);
    }
    if (uses(AERORIG_RAW_KEYS)) {
        const char raw[] = {WOLFSSL_CERT_TYPE_RPK};
        TRY(wolfSSL_set_client_cert_type(ssl, raw, 1), "raw keys");
        TRY(wolfSSL_set_server_cert_type(ssl, raw, 1), "raw keys");
    }
    if (uses(AERORIG_SERVER)) {
        return set_up_server();
    }
    if (uses(AERORIG_TICKETS) && uses(AERORIG_DTLS_1_2)) {
        TRY(wolfSSL_UseSessionTicket(ssl), "tickets");
    }
    return offer_saved_session();
}
#endif

const char* open_session(void) {
    if (!(ssl = wolfSSL_new(context))) {
        return "wolfSSL makes no session";
    }
    const char* refusal = choose_groups();
    if (!refusal) {
        refusal = accept_only_signatures(&settings->signatures);
    }
    if (!refusal && *settings->peer_name) {
        refusal = expect_name(settings->peer_name);
    }
#ifndef LEAST_LEVEL
    if (!refusal) {
        refusal = take_shortcuts();
    }
#endif
    begin_key_log();
    begin_connection();
    return refusal;
}

void close_session(void) {
    if (!context) {
        return;
    }
    wolfSSL_free(ssl);
#ifndef LEAST_LEVEL
    forget_sessions();
    forget_credentials();
#endif
    wolfSSL_CTX_free(context);
    wolfSSL_Cleanup();
    ssl = NULL;
    context = NULL;
}
