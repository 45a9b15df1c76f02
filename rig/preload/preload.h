// What the library's files share.
//
// The library answers a program's readings of the time from the rig's clock, and turns each wait
// with a time limit into one without. The rig asks the kernel whether every thread is asleep, moves
// the clock on, and rings for the thread whose deadline has come.
#pragma once

#include <dlfcn.h>
#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <time.h>

#include "page.h"

#define EXPORT __attribute__((visibility("default")))
#define SECOND_NS 1000000000LL

// The function that the program would have called without this library.
#define REAL(name)                              \
    ({                                          \
        static __typeof__(name)* _Atomic found; \
        if (!found) {                           \
            found = dlsym(RTLD_NEXT, #name);    \
        }                                       \
        (__typeof__(name)*)atomic_load(&found); \
    })

// Null if no rig started this program. Every call then goes straight through.
Page* page(void);
bool is_simulated(void);
// Tells the rig why the program can't stay on the simulated clock. The first reason stands.
void object(const char* reason);

int64_t real_ns(clockid_t clock);
int64_t read_clock_ns(void);
// Whether `clock` tells the time of day or since boot, as a CPU clock does not.
bool is_followed(clockid_t clock);
// A time on one of the program's clocks, as a time of the run.
int64_t run_time_ns(clockid_t clock, const struct timespec* time);
// The same moment on the kernel's clock, if time passes at its real rate from now on.
struct timespec kernel_time(clockid_t clock, int64_t deadline_ns);
// Counts a look that found nothing, so that a loop of them is noticed.
void note_idle_look(void);
void note_wait(int64_t limit_ns);
void note_timeout(int64_t limit_ns);

static inline int64_t add_ns(int64_t one, int64_t other) {
    int64_t sum;
    return __builtin_add_overflow(one, other, &sum) ? NEVER : sum;
}

static inline bool is_valid(const struct timespec* time) {
    return time->tv_sec >= 0 && time->tv_nsec >= 0 && time->tv_nsec < SECOND_NS;
}

static inline int64_t to_ns(const struct timespec* time) {
    return time->tv_sec >= NEVER / SECOND_NS ? NEVER : time->tv_sec * SECOND_NS + time->tv_nsec;
}

static inline struct timespec to_timespec(int64_t ns) {
    return ns < 0 ? (struct timespec){0} : (struct timespec){ns / SECOND_NS, ns % SECOND_NS};
}

// One thread's wait, which the rig can see while the variable is in scope.
typedef struct Wait {
    Waiter* place;
    int64_t deadline_ns;
    // For a call that takes a time on `clock`, the time to give it. The bell brings it forward.
    clockid_t clock;
    struct timespec until;
    // The thread's signal mask, with the bell let through.
    sigset_t mask;
    volatile sig_atomic_t rung;
    bool hears_bell_throughout;
    struct Wait* outer;
} Wait;

void begin_wait(Wait* wait, int64_t deadline_ns);
// For a call that can't be given a signal mask.
void begin_wait_until(Wait* wait, clockid_t clock, int64_t deadline_ns);
void end_wait(Wait* wait);
#define SCOPED __attribute__((cleanup(end_wait)))
