// Shows the rig that a thread waits, and until when, and hears its bell.
//
// The bell stays blocked outside a wait, so one that comes late disturbs no other call.
#include <pthread.h>
#include <unistd.h>

#include "preload.h"

static _Thread_local Wait* volatile current;

// The kernel, or the C library when it goes back to waiting, reads `until` afresh.
static void set_until(Wait* wait) {
    if (!is_simulated()) {
        wait->until = kernel_time(wait->clock, wait->deadline_ns);
    } else {
        wait->until = to_timespec(page()->latest_reading_ns < wait->deadline_ns &&
                                          page()->now_ns < wait->deadline_ns
                                      ? NEVER
                                      : 0);
    }
}

static void hear_bell(int number) {
    (void)number;
    int saved_errno = errno;
    Wait* wait = current;
    if (wait) {
        wait->rung = true;
        if (wait->hears_bell_throughout) set_until(wait);
    }
    errno = saved_errno;
}

static void mask_bell(int how, sigset_t* before) {
    sigset_t bell;
    sigemptyset(&bell);
    sigaddset(&bell, BELL);
    pthread_sigmask(how, &bell, before);
}

// A program may reset every signal's handler at any time, so each wait sets this one again.
static void listen_for_bell(void) {
    struct sigaction ours = {.sa_handler = hear_bell}, before;
    sigaction(BELL, &ours, &before);
    void (*handler)(int) = before.sa_handler;
    if (handler != hear_bell && handler != SIG_DFL && handler != SIG_IGN) {
        object("uses the signal SIGRTMAX-3");
    }
}

static Waiter* take_place(int64_t deadline_ns) {
    Page* shared = page();
    for (int64_t number = 0; number < MOST_WAITERS; number++) {
        Waiter* place = &shared->waiters[number];
        int64_t free = 0, used = shared->places_used;
        if (atomic_compare_exchange_strong(&place->thread, &free, gettid())) {
            place->process = getpid();
            place->deadline_ns = deadline_ns;
            while (used <= number &&
                   !atomic_compare_exchange_weak(&shared->places_used, &used, number + 1)) {
            }
            return place;
        }
    }
    object("has too many threads");
    while (is_simulated()) REAL(usleep)(1000);
    return NULL;
}

// The caller asks is_simulated() only after this. If the rig changes to real time any later, it
// finds the thread among the waiters and rings for it.
void begin_wait(Wait* wait, int64_t deadline_ns) {
    int saved_errno = errno;
    *wait = (Wait){.deadline_ns = deadline_ns, .outer = current};
    mask_bell(SIG_BLOCK, &wait->mask);
    sigdelset(&wait->mask, BELL);
    if (deadline_ns != NEVER) listen_for_bell();
    if (is_simulated()) wait->place = take_place(deadline_ns);
    current = wait;
    errno = saved_errno;
}

void begin_wait_until(Wait* wait, clockid_t clock, int64_t deadline_ns) {
    note_idle_look();
    begin_wait(wait, deadline_ns);
    wait->clock = clock;
    wait->hears_bell_throughout = true;
    set_until(wait);
    mask_bell(SIG_UNBLOCK, NULL);
}

void end_wait(Wait* wait) {
    if (wait->hears_bell_throughout) mask_bell(SIG_BLOCK, NULL);
    current = wait->outer;
    if (wait->place) {
        wait->place->deadline_ns = NEVER;
        wait->place->thread = 0;
    }
}
