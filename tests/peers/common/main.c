// A DTLS client or server over IPv4. It sends what it reads on standard input, and prints what it
// receives. A client ends with its session, and a server takes one session after another.

#include <arpa/inet.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "peer.h"

static const char USAGE[] =
    "usage: client|server HOST PORT [--ca FILE] [--crl FILE] [--name PEER] [--cert FILE --key FILE]"
    " [--keylog FILE] [--timer SECONDS] [--dtls VERSION] [--groups A,B] [--cid ID] [--bug NAME]";

bool is_server;
int udp;
struct sockaddr_in remote;

static char** options;
static bool keeps_to_remote;

const char* option(const char* name) {
    for (char** each = options; each[0] && each[1]; each += 2) {
        if (strcmp(each[0], name) == 0) {
            return each[1];
        }
    }
    return NULL;
}

bool bug(const char* name) { return option("--bug") && strcmp(option("--bug"), name) == 0; }

int first_timer_s(void) { return option("--timer") ? atoi(option("--timer")) : 4; }

State fail(const char* why) {
    fprintf(stderr, "peer: %s\n", why);
    return FAILED;
}

void require(bool holds, const char* what) {
    if (!holds) {
        fail(what);
        exit(2);
    }
}

void deliver(const void* data, size_t size) {
    fwrite(data, 1, size, stdout);
    fflush(stdout);
}

static void print_hex(FILE* file, const unsigned char* bytes, size_t count, char end) {
    for (size_t i = 0; i < count; i++) {
        fprintf(file, "%02x", bytes[i]);
    }
    fputc(end, file);
}

void log_secret(const char* label, const unsigned char random[32], const unsigned char* secret,
                size_t size) {
    if (option("--keylog")) {
        FILE* file = fopen(option("--keylog"), "a");
        require(file, "bad --keylog");
        fprintf(file, "%s ", label);
        print_hex(file, random, 32, ' ');
        print_hex(file, secret, size, '\n');
        fclose(file);
    }
}

void transmit(const void* datagram, size_t size) {
    sendto(udp, datagram, size, 0, (struct sockaddr*)&remote, sizeof remote);
}

int receive(void* datagram, size_t room) {
    for (;;) {
        struct sockaddr_in from = {0};
        socklen_t length = sizeof from;
        ssize_t size = recvfrom(udp, datagram, room, 0, (struct sockaddr*)&from, &length);
        if (size < 0) {
            return -1;
        }
        if (size > 0 && (!keeps_to_remote || memcmp(&from, &remote, sizeof from) == 0)) {
            remote = from;
            return (int)size;
        }
    }
}

void keep_to_remote(void) { keeps_to_remote = true; }

static State run_session(void) {
    struct pollfd sources[] = {{udp, POLLIN, 0}, {STDIN_FILENO, POLLIN, 0}};
    keeps_to_remote = !is_server;
    stack_open();
    State state = stack_step(false);
    while (state == HANDSHAKING || state == ESTABLISHED) {
        sources[1].revents = 0;
        int ready = poll(sources, state == ESTABLISHED ? 2 : 1, stack_timer_ms());
        if (sources[1].revents) {
            char data[1024];
            ssize_t size = read(STDIN_FILENO, data, sizeof data);
            if (size <= 0) {
                stack_close(state);
                exit(0);
            }
            stack_write(data, (size_t)size);
        }
        state = stack_step(ready == 0);
    }
    stack_close(state);
    return state;
}

int main(int count, char** arguments) {
    require(count >= 4 && count % 2 == 0, USAGE);
    is_server = strcmp(arguments[1], "server") == 0;
    options = arguments + 4;
    remote = (struct sockaddr_in){.sin_family = AF_INET, .sin_port = htons(atoi(arguments[3]))};
    require(inet_pton(AF_INET, arguments[2], &remote.sin_addr) == 1, "HOST is no IPv4 address");

    stack_set_up();
    udp = socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK, 0);
    if (!is_server) {
        return run_session() == FAILED;
    }
    require(bind(udp, (struct sockaddr*)&remote, sizeof remote) == 0, "can't bind");
    for (;;) {
        run_session();
    }
}
