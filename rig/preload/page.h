// The memory that the rig shares with every process of a user's program.
// aerorig/targets/lockstep/page.py has the same layout.
#pragma once

#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>

#define NEVER INT64_MAX
#define MOST_WAITERS 512
// The signal with which the rig wakes one thread. Java and Valgrind take those above it.
#define BELL (SIGRTMAX - 3)

typedef struct {
    _Atomic int64_t thread;  // 0 if this place is free
    _Atomic int64_t process;
    _Atomic int64_t deadline_ns;
} Waiter;

// Times count from the start of the run.
typedef struct {
    _Atomic int64_t now_ns;
    _Atomic int64_t latest_reading_ns;
    int64_t monotonic_origin_ns;
    int64_t calendar_origin_ns;
    // 0 while the clock is simulated. Then the real monotonic time from which it counts.
    _Atomic int64_t real_origin_ns;
    _Atomic int64_t rig_ports[2];
    _Atomic int64_t places_used;
    _Atomic int64_t objection_state;  // 0 none, 1 being written, 2 written
    char objection[128];
    Waiter waiters[MOST_WAITERS];
} Page;
