// What a DTLS library must do to be a test peer, and what the shared program does for it.
#pragma once

#include <netinet/in.h>
#include <stdbool.h>
#include <stddef.h>

enum { MTU = 1200, NO_TIMER = -1 };
// A flight is given up after its timer has doubled this often, but no one wait is longer than this.
enum { DOUBLINGS = 5, LONGEST_TIMER_MS = 120000 };

typedef enum { HANDSHAKING, ESTABLISHED, CLOSED, FAILED } State;

// Each stack.c has these.
void stack_set_up(void);
void stack_open(void);
// Takes what has arrived, resends if its timer has run out, and prints the data that it receives.
State stack_step(bool timed_out);
int stack_timer_ms(void);
void stack_write(const char* data, size_t size);
void stack_close(State state);

extern bool is_server;
extern int udp;
// Where the last datagram came from, and where `transmit` sends.
extern struct sockaddr_in remote;

// The value of an option such as "--ca", or NULL.
const char* option(const char* name);
// Whether `--bug` seeds this bug.
bool bug(const char* name);
int first_timer_s(void);

void require(bool holds, const char* what);
State fail(const char* why);
void deliver(const void* data, size_t size);
void log_secret(const char* label, const unsigned char random[32], const unsigned char* secret,
                size_t size);

void transmit(const void* datagram, size_t size);
// Gives the size of the next datagram, or -1 if there is none.
int receive(void* datagram, size_t room);
// From now until the session ends, datagrams from other addresses are dropped.
void keep_to_remote(void);
