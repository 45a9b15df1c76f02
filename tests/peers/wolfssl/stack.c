// wolfSSL, in DTLS 1.3 or 1.2.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <wolfssl/options.h>
// CMakeLists.txt gives the library this option, but options.h takes it back.
#define HAVE_SECRET_CALLBACK
#include <wolfssl/ssl.h>

#include "peer.h"

static const char SUITES[] =
    "TLS13-AES256-GCM-SHA384:TLS13-AES128-GCM-SHA256:"
    "ECDHE-ECDSA-AES256-GCM-SHA384:ECDHE-ECDSA-AES128-GCM-SHA256";

static const struct {
    const char* name;
    int id;
} GROUPS[] = {
    {"X25519MLKEM768", WOLFSSL_X25519MLKEM768}, {"ML-KEM-512", WOLFSSL_ML_KEM_512},
    {"ML-KEM-768", WOLFSSL_ML_KEM_768},         {"X25519", WOLFSSL_ECC_X25519},
    {"P-384", WOLFSSL_ECC_SECP384R1},           {"P-256", WOLFSSL_ECC_SECP256R1},
};
enum { GROUP_COUNT = sizeof GROUPS / sizeof *GROUPS };

static WOLFSSL_CTX* context;
static WOLFSSL* ssl;
static bool has_a_peer;

static bool speaks_12(void) { return option("--dtls") && strcmp(option("--dtls"), "1.2") == 0; }

static void log_under(const char* label, const unsigned char* secret, int size) {
    unsigned char random[32];
    wolfSSL_get_client_random(ssl, random, sizeof random);
    log_secret(label, random, secret, (size_t)size);
}

static int log_traffic_secret(WOLFSSL*, int id, const unsigned char* secret, int size, void*) {
    static const char* const LABELS[] = {
        [CLIENT_HANDSHAKE_TRAFFIC_SECRET] = "CLIENT_HANDSHAKE_TRAFFIC_SECRET",
        [SERVER_HANDSHAKE_TRAFFIC_SECRET] = "SERVER_HANDSHAKE_TRAFFIC_SECRET",
        [CLIENT_TRAFFIC_SECRET] = "CLIENT_TRAFFIC_SECRET_0",
        [SERVER_TRAFFIC_SECRET] = "SERVER_TRAFFIC_SECRET_0",
    };
    if (id >= CLIENT_HANDSHAKE_TRAFFIC_SECRET && id <= SERVER_TRAFFIC_SECRET) {
        log_under(LABELS[id], secret, size);
    }
    return 0;
}

static int log_master_secret(WOLFSSL*, void* secret, int size, void*) {
    log_under("CLIENT_RANDOM", secret, size);
    return 0;
}

// wolfSSL takes a list only once it knows the issuer, so this runs for each authority that it
// learns.
static void load_revocation_lists(unsigned char*, int, int) {
    static char text[1 << 17];
    FILE* file = fopen(option("--crl"), "r");
    require(file, "bad --crl");
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    for (char* list = text; (list = strstr(list, "-----BEGIN")); list++) {
        wolfSSL_CTX_LoadCRLBuffer(context, (unsigned char*)list, (long)strlen(list),
                                  WOLFSSL_FILETYPE_PEM);
    }
}

static int accept_any_certificate(int, WOLFSSL_X509_STORE_CTX*) { return 1; }

static void trust(const char* ca) {
    if (option("--crl")) {
        wolfSSL_CTX_EnableCRL(context, WOLFSSL_CRL_CHECKALL);
        wolfSSL_CTX_SetCACb(context, load_revocation_lists);
    }
    require(wolfSSL_CTX_load_verify_locations(context, ca, NULL) == 1, "bad --ca");
    int needed = bug("client-certificate-optional") ? 0 : WOLFSSL_VERIFY_FAIL_IF_NO_PEER_CERT;
    wolfSSL_CTX_set_verify(context, WOLFSSL_VERIFY_PEER | needed,
                           bug("verification-overridden") ? accept_any_certificate : NULL);
}

void stack_set_up(void) {
    wolfSSL_Init();
    bool both = option("--dtls") && strcmp(option("--dtls"), "both") == 0;
    context = wolfSSL_CTX_new(
        both          ? (is_server ? wolfDTLS_server_method() : wolfDTLS_client_method())
        : speaks_12() ? (is_server ? wolfDTLSv1_2_server_method() : wolfDTLSv1_2_client_method())
                      : (is_server ? wolfDTLSv1_3_server_method() : wolfDTLSv1_3_client_method()));
    require(context && wolfSSL_CTX_set_cipher_list(context, SUITES) == 1, "no context");
    wolfSSL_CTX_dtls_set_mtu(context, MTU);
    if (option("--ca")) {
        trust(option("--ca"));
    }
    if (option("--cert")) {
        require(wolfSSL_CTX_use_certificate_chain_file(context, option("--cert")) == 1,
                "bad --cert");
        require(
            wolfSSL_CTX_use_PrivateKey_file(context, option("--key"), WOLFSSL_FILETYPE_PEM) == 1,
            "bad --key");
    }
}

static void choose_groups(void) {
    char names[256];
    int groups[GROUP_COUNT], count = 0;
    snprintf(names, sizeof names, "%s%s", bug("prefers-classical") ? "X25519," : "",
             option("--groups") ? option("--groups") : "P-384,P-256");
    for (char* name = strtok(names, ","); name && count < GROUP_COUNT; name = strtok(NULL, ",")) {
        int row = 0;
        while (strcmp(GROUPS[row].name, name) != 0) {
            require(++row < GROUP_COUNT, "unknown group");
        }
        groups[count++] = GROUPS[row].id;
    }
    if (speaks_12()) {
        for (int i = 0; i < count; i++) {
            require(wolfSSL_UseSupportedCurve(ssl, (word16)groups[i]) == 1, "no such curve");
        }
    } else {
        require(wolfSSL_set_groups(ssl, groups, count) == 1, "this build lacks the group");
        require(is_server || wolfSSL_UseKeyShare(ssl, (word16)groups[0]) == 1, "no key share");
    }
}

static int note_peer(WOLFSSL*, void*) {
    has_a_peer = true;
    return 0;
}

void stack_open(void) {
    ssl = wolfSSL_new(context);
    require(ssl, "no session");
    choose_groups();
    wolfSSL_dtls_set_timeout_max(ssl, first_timer_s() << DOUBLINGS);
    require(wolfSSL_dtls_set_timeout_init(ssl, first_timer_s()) == 1, "bad --timer");
    wolfSSL_set_tls13_secret_cb(ssl, log_traffic_secret, NULL);
    wolfSSL_set_secret_cb(ssl, log_master_secret, NULL);
    if (option("--name")) {
        wolfSSL_check_domain_name(ssl, option("--name"));
    }
    if (option("--cid")) {
        wolfSSL_dtls_cid_use(ssl);
        wolfSSL_dtls_cid_set(ssl, (unsigned char*)option("--cid"), strlen(option("--cid")));
    }
    has_a_peer = !is_server;
    if (is_server) {
        wolfDTLS_SetChGoodCb(ssl, note_peer, NULL);
        wolfSSL_dtls13_allow_ch_frag(ssl, 1);
    } else {
        wolfSSL_dtls_set_peer(ssl, &remote, sizeof remote);
    }
    wolfSSL_set_fd(ssl, udp);
    wolfSSL_dtls_set_using_nonblock(ssl, 1);
}

static State after(int status, State going_on) {
    int error = wolfSSL_get_error(ssl, status);
    if (error == WOLFSSL_ERROR_WANT_READ) {
        return going_on;
    }
    return error == WOLFSSL_ERROR_ZERO_RETURN
               ? CLOSED
               : fail(wolfSSL_ERR_reason_error_string((unsigned long)error));
}

State stack_step(bool timed_out) {
    if (timed_out && wolfSSL_dtls_got_timeout(ssl) != WOLFSSL_SUCCESS) {
        return fail("the peer doesn't answer");
    }
    if (!wolfSSL_is_init_finished(ssl)) {
        int status = wolfSSL_negotiate(ssl);
        if (status != WOLFSSL_SUCCESS && wolfSSL_get_error(ssl, status) != APP_DATA_READY) {
            return after(status, HANDSHAKING);
        }
    }
    static char data[1 << 14];
    int size;
    do {
        if ((size = wolfSSL_read(ssl, data, sizeof data)) > 0) {
            deliver(data, (size_t)size);
        }
    } while (size > 0 || wolfSSL_get_error(ssl, size) == APP_DATA_READY);
    return after(size, wolfSSL_is_init_finished(ssl) ? ESTABLISHED : HANDSHAKING);
}

int stack_timer_ms(void) {
    bool is_done =
        wolfSSL_is_init_finished(ssl) && (speaks_12() || !wolfSSL_dtls13_has_pending_msg(ssl));
    if (!has_a_peer || is_done) {
        return NO_TIMER;
    }
    bool is_quick = !speaks_12() && wolfSSL_dtls13_use_quick_timeout(ssl);
    return MIN(wolfSSL_dtls_get_current_timeout(ssl) * (is_quick ? 250 : 1000), LONGEST_TIMER_MS);
}

void stack_write(const char* data, size_t size) { wolfSSL_write(ssl, data, (int)size); }

void stack_close(State state) {
    if (state != FAILED) {
        wolfSSL_shutdown(ssl);
    }
    wolfSSL_free(ssl);
}
