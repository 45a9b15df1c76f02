// The time, as the program reads it.
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/times.h>
#include <unistd.h>

#include "preload.h"

// A reading moves the clock on by less than this, so that a loop on the time comes to its end.
#define LARGEST_TICK_NS 1000
// A program that gets this far ahead of the rig by its readings alone is in a busy loop.
#define LARGEST_LEAD_NS 20000000

static Page* _Atomic shared;
static atomic_bool looked_for;
static _Thread_local int64_t last_real_reading_ns;
// This thread's last wait. It has a limit here if that ran out, and no reading has followed.
static _Thread_local struct {
    int64_t limit_ns, began_ns;
    int shortenings;
} unread;

Page* page(void) {
    // A sanitizer calls in before there is an environment.
    if (looked_for || !environ) return shared;
    int saved_errno = errno;
    const char* path = getenv("AERORIG_CLOCK");
    int file = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (file >= 0) {
        void* memory = mmap(NULL, sizeof(Page), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        if (memory != MAP_FAILED) shared = memory;
        close(file);
    }
    looked_for = true;
    errno = saved_errno;
    return shared;
}

// The rig takes a process that has not mapped the page for one that it can't follow.
__attribute__((constructor)) static void join(void) { page(); }

bool is_simulated(void) { return page() && !shared->real_origin_ns; }

void object(const char* reason) {
    int64_t none = 0;
    if (is_simulated() && atomic_compare_exchange_strong(&shared->objection_state, &none, 1)) {
        strncpy(shared->objection, reason, sizeof shared->objection - 1);
        shared->objection_state = 2;
    }
}

int64_t real_ns(clockid_t clock) {
    struct timespec now;
    REAL(clock_gettime)(clock, &now);
    return to_ns(&now);
}

// The tick has the real clock's jitter, which some programs gather as entropy.
int64_t read_clock_ns(void) {
    int64_t real = real_ns(CLOCK_MONOTONIC), origin = shared->real_origin_ns;
    int64_t tick = origin ? 0 : 1 + (real - last_real_reading_ns) % LARGEST_TICK_NS;
    int64_t now = origin ? real - origin : shared->now_ns;
    int64_t latest = shared->latest_reading_ns, reading;
    last_real_reading_ns = real;
    do {
        reading = (latest > now ? latest : now) + tick;
    } while (!atomic_compare_exchange_weak(&shared->latest_reading_ns, &latest, reading));
    if (reading - now > LARGEST_LEAD_NS) object("waits in a busy loop");
    return reading;
}

void note_idle_look(void) {
    if (is_simulated()) read_clock_ns();
}

void note_timeout(int64_t limit_ns) { unread.limit_ns = limit_ns; }

// A thread that reads the time behind the C library's back finds that its wait ended early, and
// waits again for what is left: a little less than before, by the real time that has passed.
void note_wait(int64_t limit_ns) {
    const int64_t rounding_ns = 2000000;
    int64_t real = real_ns(CLOCK_MONOTONIC), less_ns = unread.limit_ns - limit_ns;
    if (less_ns < 0 || less_ns > real - unread.began_ns + rounding_ns) {
        unread.shortenings = 0;
    } else if (less_ns > 0 && ++unread.shortenings == 3) {
        object("reads the time without the C library");
    }
    unread.limit_ns = 0;
    unread.began_ns = real;
}

static bool is_calendar(clockid_t clock) {
    return clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE || clock == CLOCK_TAI ||
           clock == CLOCK_REALTIME_ALARM;
}

bool is_followed(clockid_t clock) {
    bool counts_cpu = clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID;
    return clock >= 0 && clock <= CLOCK_TAI && !counts_cpu && page();
}

static int64_t origin_ns(clockid_t clock) {
    return is_calendar(clock) ? shared->calendar_origin_ns : shared->monotonic_origin_ns;
}

int64_t run_time_ns(clockid_t clock, const struct timespec* time) {
    return to_ns(time) == NEVER ? NEVER : to_ns(time) - origin_ns(clock);
}

struct timespec kernel_time(clockid_t clock, int64_t deadline_ns) {
    int64_t left_ns = deadline_ns - read_clock_ns();
    return to_timespec(add_ns(real_ns(clock), left_ns));
}

static struct timespec tell(clockid_t clock) {
    unread.limit_ns = 0;
    return to_timespec(origin_ns(clock) + read_clock_ns());
}

EXPORT int clock_gettime(clockid_t clock, struct timespec* now) {
    if (!is_followed(clock) || !now) return REAL(clock_gettime)(clock, now);
    *now = tell(clock);
    return 0;
}

EXPORT int gettimeofday(struct timeval* restrict now, void* restrict zone) {
    int result = REAL(gettimeofday)(now, zone);
    if (page() && now) {
        struct timespec told = tell(CLOCK_REALTIME);
        TIMESPEC_TO_TIMEVAL(now, &told);
    }
    return result;
}

EXPORT time_t time(time_t* copy) {
    if (!page()) return REAL(time)(copy);
    time_t now = tell(CLOCK_REALTIME).tv_sec;
    if (copy) *copy = now;
    return now;
}

EXPORT int timespec_get(struct timespec* now, int base) {
    if (!page() || base != TIME_UTC) return REAL(timespec_get)(now, base);
    *now = tell(CLOCK_REALTIME);
    return base;
}

EXPORT clock_t times(struct tms* spent) {
    clock_t ticks = REAL(times)(spent);
    if (!page()) return ticks;
    struct timespec now = tell(CLOCK_MONOTONIC);
    return to_ns(&now) / (SECOND_NS / sysconf(_SC_CLK_TCK));
}
