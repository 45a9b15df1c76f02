// Waits for another thread, which end at a given time. Also syscall(), by which Rust and C++ wait.
#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdarg.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <threads.h>
#include <unistd.h>

#include "preload.h"

// Makes `call` with `until` in place of `time`, and again if only the bell has interrupted it.
#define WAIT_UNTIL(clock, time, call)                                    \
    const struct timespec* until = time;                                 \
    if (!is_followed(clock) || !time || !is_valid(time)) return call;    \
    int64_t deadline_ns = run_time_ns(clock, time);                      \
    for (;;) {                                                           \
        SCOPED Wait wait;                                                \
        begin_wait_until(&wait, clock, deadline_ns);                     \
        until = &wait.until;                                             \
        long result = call;                                              \
        if (result != -1 || errno != EINTR || !wait.rung) return result; \
    }

// A condition variable doesn't tell its clock. The calendar has counted for over 30 years.
static clockid_t clock_of(const struct timespec* time) {
    return time && time->tv_sec < 1000000000 ? CLOCK_MONOTONIC : CLOCK_REALTIME;
}

EXPORT int pthread_cond_timedwait(pthread_cond_t* condition, pthread_mutex_t* mutex,
                                  const struct timespec* time) {
    WAIT_UNTIL(clock_of(time), time, REAL(pthread_cond_timedwait)(condition, mutex, until));
}

EXPORT int pthread_cond_clockwait(pthread_cond_t* condition, pthread_mutex_t* mutex,
                                  clockid_t clock, const struct timespec* time) {
    WAIT_UNTIL(clock, time, REAL(pthread_cond_clockwait)(condition, mutex, clock, until));
}

EXPORT int cnd_timedwait(cnd_t* condition, mtx_t* mutex, const struct timespec* time) {
    WAIT_UNTIL(CLOCK_REALTIME, time, REAL(cnd_timedwait)(condition, mutex, until));
}

EXPORT int sem_timedwait(sem_t* semaphore, const struct timespec* time) {
    WAIT_UNTIL(CLOCK_REALTIME, time, REAL(sem_timedwait)(semaphore, until));
}

EXPORT int sem_clockwait(sem_t* semaphore, clockid_t clock, const struct timespec* time) {
    WAIT_UNTIL(clock, time, REAL(sem_clockwait)(semaphore, clock, until));
}

EXPORT int pthread_mutex_timedlock(pthread_mutex_t* mutex, const struct timespec* time) {
    WAIT_UNTIL(CLOCK_REALTIME, time, REAL(pthread_mutex_timedlock)(mutex, until));
}

EXPORT int pthread_mutex_clocklock(pthread_mutex_t* mutex, clockid_t clock,
                                   const struct timespec* time) {
    WAIT_UNTIL(clock, time, REAL(pthread_mutex_clocklock)(mutex, clock, until));
}

EXPORT int pthread_rwlock_timedrdlock(pthread_rwlock_t* lock, const struct timespec* time) {
    WAIT_UNTIL(CLOCK_REALTIME, time, REAL(pthread_rwlock_timedrdlock)(lock, until));
}

EXPORT int pthread_rwlock_timedwrlock(pthread_rwlock_t* lock, const struct timespec* time) {
    WAIT_UNTIL(CLOCK_REALTIME, time, REAL(pthread_rwlock_timedwrlock)(lock, until));
}

EXPORT int pthread_timedjoin_np(pthread_t thread, void** value, const struct timespec* time) {
    WAIT_UNTIL(CLOCK_REALTIME, time, REAL(pthread_timedjoin_np)(thread, value, until));
}

static long futex_until(long word, long operation, long value, const struct timespec* time,
                        long bits) {
    clockid_t clock = operation & FUTEX_CLOCK_REALTIME ? CLOCK_REALTIME : CLOCK_MONOTONIC;
    WAIT_UNTIL(clock, time, REAL(syscall)(SYS_futex, word, operation, value, until, NULL, bits));
}

static long futex_for(long word, long operation, long value, const struct timespec* length) {
    int64_t now_ns = page()->monotonic_origin_ns + read_clock_ns();
    struct timespec time = to_timespec(add_ns(now_ns, to_ns(length)));
    operation = (operation & FUTEX_PRIVATE_FLAG) | FUTEX_WAIT_BITSET;
    return futex_until(word, operation, value, &time, FUTEX_BITSET_MATCH_ANY);
}

EXPORT long syscall(long number, ...) {
    long given[6];
    va_list arguments;
    va_start(arguments, number);
    for (int place = 0; place < 6; place++) given[place] = va_arg(arguments, long);
    va_end(arguments);
    if (number == SYS_clock_gettime) return clock_gettime(given[0], (void*)given[1]);
    if (number == SYS_gettimeofday) return gettimeofday((void*)given[0], (void*)given[1]);
    if (number == SYS_futex && given[3] && page()) {
        const struct timespec* time = (void*)given[3];
        int command = given[1] & FUTEX_CMD_MASK;
        if (command == FUTEX_WAIT_BITSET) {
            return futex_until(given[0], given[1], given[2], time, given[5]);
        }
        if (command == FUTEX_WAIT && is_valid(time)) {
            return futex_for(given[0], given[1], given[2], time);
        }
    }
    return REAL(syscall)(number, given[0], given[1], given[2], given[3], given[4], given[5]);
}
