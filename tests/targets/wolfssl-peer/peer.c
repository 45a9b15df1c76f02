// A DTLS 1.3 client or server on wolfSSL, for one connection over IPv4.
// It sends what it reads on standard input, and prints what it receives.

#include <arpa/inet.h>
#include <fcntl.h>
#include <poll.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wolfssl/options.h>
// CMakeLists.txt gives the library this option, but options.h takes it back.
#define HAVE_SECRET_CALLBACK
#include <wolfssl/ssl.h>

static const char USAGE[] =
    "usage: wolfssl-peer client|server HOST PORT GROUP TIMER_S "
    "[--ca FILE] [--cert FILE] [--key FILE] [--keylog FILE]";

static void require(bool holds, const char* what) {
    if (!holds) {
        fprintf(stderr, "wolfssl-peer: %s\n", what);
        exit(1);
    }
}

static const char* option(char** arguments, const char* name) {
    for (; arguments[0] && arguments[1]; arguments++) {
        if (strcmp(arguments[0], name) == 0) {
            return arguments[1];
        }
    }
    return NULL;
}

static int group_named(const char* name) {
    if (strcmp(name, "ML-KEM-512") == 0) {
        return WOLFSSL_ML_KEM_512;
    }
    if (strcmp(name, "ML-KEM-768") == 0) {
        return WOLFSSL_ML_KEM_768;
    }
    require(strcmp(name, "X25519MLKEM768") == 0, "unknown group");
    return WOLFSSL_X25519MLKEM768;
}

static void print_hex(FILE* file, const unsigned char* bytes, size_t count, char end) {
    for (size_t i = 0; i < count; i++) {
        fprintf(file, "%02x", bytes[i]);
    }
    fputc(end, file);
}

static int log_secret(WOLFSSL* ssl, int id, const unsigned char* secret, int size, void* file) {
    static const char* const LABELS[] = {
        [CLIENT_HANDSHAKE_TRAFFIC_SECRET] = "CLIENT_HANDSHAKE_TRAFFIC_SECRET",
        [SERVER_HANDSHAKE_TRAFFIC_SECRET] = "SERVER_HANDSHAKE_TRAFFIC_SECRET",
        [CLIENT_TRAFFIC_SECRET] = "CLIENT_TRAFFIC_SECRET_0",
        [SERVER_TRAFFIC_SECRET] = "SERVER_TRAFFIC_SECRET_0",
    };
    if (id >= CLIENT_HANDSHAKE_TRAFFIC_SECRET && id <= SERVER_TRAFFIC_SECRET) {
        unsigned char random[32];
        fprintf(file, "%s ", LABELS[id]);
        print_hex(file, random, wolfSSL_get_client_random(ssl, random, sizeof random), ' ');
        print_hex(file, secret, (size_t)size, '\n');
        fflush(file);
    }
    return 0;
}

static WOLFSSL_CTX* make_context(bool is_server, char** options) {
    const char* ca = option(options, "--ca");
    const char* cert = option(options, "--cert");
    const char* key = option(options, "--key");
    WOLFSSL_CTX* context =
        wolfSSL_CTX_new(is_server ? wolfDTLSv1_3_server_method() : wolfDTLSv1_3_client_method());
    require(context, "no context");
    if (ca) {
        require(wolfSSL_CTX_load_verify_locations(context, ca, NULL) == 1, "bad --ca");
        wolfSSL_CTX_set_verify(context, WOLFSSL_VERIFY_PEER | WOLFSSL_VERIFY_FAIL_IF_NO_PEER_CERT,
                               NULL);
    }
    if (cert) {
        require(wolfSSL_CTX_use_certificate_chain_file(context, cert) == 1, "bad --cert");
        require(wolfSSL_CTX_use_PrivateKey_file(context, key, WOLFSSL_FILETYPE_PEM) == 1,
                "bad --key");
    }
    return context;
}

// A server waits here for its client's first datagram.
static int connected_socket(bool is_server, const char* host, const char* port) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(atoi(port))};
    struct sockaddr* any = (struct sockaddr*)&address;
    socklen_t size = sizeof address;
    require(inet_pton(AF_INET, host, &address.sin_addr) == 1, "HOST is no IPv4 address");
    int udp = socket(AF_INET, SOCK_DGRAM, 0);
    if (is_server) {
        char first;
        require(bind(udp, any, size) == 0, "can't bind");
        require(recvfrom(udp, &first, 1, MSG_PEEK, any, &size) >= 0, "can't receive");
    }
    require(connect(udp, any, size) == 0, "can't connect");
    return udp;
}

static void require_success(WOLFSSL* ssl, int status) {
    int error = wolfSSL_get_error(ssl, status);
    if (error == WOLFSSL_ERROR_ZERO_RETURN) {
        exit(0);
    }
    require(status > 0 || error == WOLFSSL_ERROR_WANT_READ,
            wolfSSL_ERR_reason_error_string((unsigned long)error));
}

static void relay(WOLFSSL* ssl, int udp) {
    struct pollfd sources[] = {{udp, POLLIN, 0}, {STDIN_FILENO, POLLIN, 0}};
    char data[1024];
    fcntl(udp, F_SETFL, O_NONBLOCK);
    wolfSSL_dtls_set_using_nonblock(ssl, 1);
    do {
        int size;
        while ((size = wolfSSL_read(ssl, data, sizeof data)) > 0) {
            fwrite(data, 1, (size_t)size, stdout);
            fflush(stdout);
        }
        require_success(ssl, size);
        if (sources[1].revents) {
            if ((size = (int)read(STDIN_FILENO, data, sizeof data)) <= 0) {
                return;
            }
            require_success(ssl, wolfSSL_write(ssl, data, size));
        }
    } while (poll(sources, 2, -1) > 0);
}

int main(int count, char** arguments) {
    require(count >= 6, USAGE);
    bool is_server = strcmp(arguments[1], "server") == 0;
    int group = group_named(arguments[4]);
    const char* keylog = option(arguments, "--keylog");

    wolfSSL_Init();
    WOLFSSL* ssl = wolfSSL_new(make_context(is_server, arguments));
    require(ssl && wolfSSL_set_groups(ssl, &group, 1) == 1, "this build lacks the group");
    require(wolfSSL_dtls_set_timeout_init(ssl, atoi(arguments[5])) == 1, "bad TIMER_S");
    if (is_server) {
        wolfSSL_dtls13_allow_ch_frag(ssl, 1);
    } else {
        require(wolfSSL_UseKeyShare(ssl, (word16)group) == 1, "no key share");
    }
    if (keylog) {
        FILE* file = fopen(keylog, "a");
        require(file, "bad --keylog");
        wolfSSL_set_tls13_secret_cb(ssl, log_secret, file);
    }

    int udp = connected_socket(is_server, arguments[2], arguments[3]);
    wolfSSL_set_dtls_fd_connected(ssl, udp);
    require_success(ssl, wolfSSL_negotiate(ssl));
    relay(ssl, udp);
    wolfSSL_shutdown(ssl);
    return 0;
}
