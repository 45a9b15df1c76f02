// Waits for files and sockets, and sleeps.
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <threads.h>
#include <unistd.h>

#include "preload.h"

#define MILLISECOND_NS 1000000LL

// One try at a wait. It gives 0 if `limit` ran out, which is null for none.
typedef int (*Try)(const void* what, const struct timespec* limit, const sigset_t* mask);

static int wait_until(int64_t deadline_ns, Try try, const void* what, const sigset_t* mask) {
    for (;;) {
        SCOPED Wait wait;
        begin_wait(&wait, deadline_ns);
        if (mask) {
            wait.mask = *mask;
            sigdelset(&wait.mask, BELL);
        }
        int64_t left_ns = deadline_ns - read_clock_ns();
        struct timespec left = to_timespec(left_ns);
        bool endless = deadline_ns == NEVER || (is_simulated() && left_ns > 0);
        int result = try(what, endless ? NULL : &left, &wait.mask);
        if (result >= 0 || errno != EINTR || !wait.rung) return result;
    }
}

// `left`, if given, is set to what remains of the limit.
static int wait_for(int64_t limit_ns, Try try, const void* what, const sigset_t* mask,
                    struct timespec* left) {
    if (limit_ns) note_wait(limit_ns);
    int64_t deadline_ns = add_ns(read_clock_ns(), limit_ns);
    int saved_errno = errno;
    int result = limit_ns ? wait_until(deadline_ns, try, what, mask)
                          : try(what, &(struct timespec){0}, mask);
    if (result >= 0) errno = saved_errno;
    if (result == 0 && limit_ns) note_timeout(limit_ns);
    if (left) *left = to_timespec(deadline_ns - read_clock_ns());
    return result;
}

static int64_t from_ms(int limit_ms) { return limit_ms < 0 ? NEVER : limit_ms * MILLISECOND_NS; }

static bool is_ours(const struct timespec* limit) {
    return is_simulated() && limit && is_valid(limit);
}

typedef struct {
    struct pollfd* files;
    nfds_t count;
} Poll;

static int try_poll(const void* what, const struct timespec* limit, const sigset_t* mask) {
    const Poll* poll = what;
    return REAL(ppoll)(poll->files, poll->count, limit, mask);
}

EXPORT int poll(struct pollfd* files, nfds_t count, int limit_ms) {
    if (!is_simulated()) return REAL(poll)(files, count, limit_ms);
    return wait_for(from_ms(limit_ms), try_poll, &(Poll){files, count}, NULL, NULL);
}

EXPORT int ppoll(struct pollfd* files, nfds_t count, const struct timespec* limit,
                 const sigset_t* mask) {
    if (!is_ours(limit)) return REAL(ppoll)(files, count, limit, mask);
    return wait_for(to_ns(limit), try_poll, &(Poll){files, count}, mask, NULL);
}

typedef struct {
    int count;
    fd_set *readable, *writable, *failed;
} Select;

static int try_select(const void* what, const struct timespec* limit, const sigset_t* mask) {
    const Select* sets = what;
    return REAL(pselect)(sets->count, sets->readable, sets->writable, sets->failed, limit, mask);
}

EXPORT int select(int count, fd_set* readable, fd_set* writable, fd_set* failed,
                  struct timeval* limit) {
    if (!is_simulated() || !limit || limit->tv_sec < 0 || limit->tv_usec < 0) {
        return REAL(select)(count, readable, writable, failed, limit);
    }
    int64_t limit_ns = add_ns(to_ns(&(struct timespec){limit->tv_sec, 0}), limit->tv_usec * 1000);
    struct timespec left;
    Select sets = {count, readable, writable, failed};
    int result = wait_for(limit_ns, try_select, &sets, NULL, &left);
    TIMESPEC_TO_TIMEVAL(limit, &left);
    return result;
}

EXPORT int pselect(int count, fd_set* readable, fd_set* writable, fd_set* failed,
                   const struct timespec* limit, const sigset_t* mask) {
    if (!is_ours(limit)) return REAL(pselect)(count, readable, writable, failed, limit, mask);
    Select sets = {count, readable, writable, failed};
    return wait_for(to_ns(limit), try_select, &sets, mask, NULL);
}

typedef struct {
    int file;
    struct epoll_event* events;
    int most;
} Epoll;

static int try_epoll(const void* what, const struct timespec* limit, const sigset_t* mask) {
    const Epoll* epoll = what;
    int64_t ms = limit ? add_ns(to_ns(limit), MILLISECOND_NS - 1) / MILLISECOND_NS : -1;
    return REAL(epoll_pwait)(epoll->file, epoll->events, epoll->most, ms > INT_MAX ? -1 : ms, mask);
}

EXPORT int epoll_pwait(int file, struct epoll_event* events, int most, int limit_ms,
                       const sigset_t* mask) {
    if (!is_simulated()) return REAL(epoll_pwait)(file, events, most, limit_ms, mask);
    return wait_for(from_ms(limit_ms), try_epoll, &(Epoll){file, events, most}, mask, NULL);
}

EXPORT int epoll_wait(int file, struct epoll_event* events, int most, int limit_ms) {
    return epoll_pwait(file, events, most, limit_ms, NULL);
}

EXPORT int epoll_pwait2(int file, struct epoll_event* events, int most,
                        const struct timespec* limit, const sigset_t* mask) {
    if (!is_ours(limit)) return REAL(epoll_pwait2)(file, events, most, limit, mask);
    return wait_for(to_ns(limit), try_epoll, &(Epoll){file, events, most}, mask, NULL);
}

EXPORT int nanosleep(const struct timespec* length, struct timespec* left) {
    if (!is_ours(length)) return REAL(nanosleep)(length, left);
    struct timespec rest;
    int result = wait_for(to_ns(length), try_poll, &(Poll){0}, NULL, &rest);
    if (result && left) *left = rest;
    return result;
}

EXPORT int clock_nanosleep(clockid_t clock, int flags, const struct timespec* time,
                           struct timespec* left) {
    if (!is_followed(clock) || !time || !is_valid(time)) {
        return REAL(clock_nanosleep)(clock, flags, time, left);
    }
    int saved_errno = errno;
    int result = flags & TIMER_ABSTIME
                     ? wait_until(run_time_ns(clock, time), try_poll, &(Poll){0}, NULL)
                     : nanosleep(time, left);
    int error = result ? errno : 0;
    errno = saved_errno;
    return error;
}

EXPORT int usleep(useconds_t length_us) {
    struct timespec length = to_timespec(length_us * 1000LL);
    return nanosleep(&length, NULL);
}

EXPORT unsigned sleep(unsigned length_s) {
    struct timespec left;
    return nanosleep(&(struct timespec){length_s, 0}, &left) ? left.tv_sec : 0;
}

EXPORT int thrd_sleep(const struct timespec* length, struct timespec* left) {
    return nanosleep(length, left) == 0 ? 0 : errno == EINTR ? -1 : -2;
}

// Waits as long as a receive from `file` would under SO_RCVTIMEO. False if that is to fail.
static bool await_data(int file, int flags, bool* is_endless) {
    struct timeval limit;
    socklen_t size = sizeof limit;
    int saved_errno = errno;
    bool blocks = is_simulated() && !(flags & (MSG_DONTWAIT | MSG_ERRQUEUE)) &&
                  getsockopt(file, SOL_SOCKET, SO_RCVTIMEO, &limit, &size) == 0 &&
                  !(fcntl(file, F_GETFL) & O_NONBLOCK);
    errno = saved_errno;
    *is_endless = blocks && !timerisset(&limit);
    if (!blocks || *is_endless) return true;
    struct timespec length;
    TIMEVAL_TO_TIMESPEC(&limit, &length);
    Poll socket = {&(struct pollfd){.fd = file, .events = POLLIN}, 1};
    int ready = wait_for(to_ns(&length), try_poll, &socket, NULL, NULL);
    if (ready == 0) errno = EAGAIN;
    return ready > 0;
}

// The rig can't see a socket's time limit, so it trusts only the receives that it is told of.
#define RECEIVE(file, flags, call)                        \
    bool is_endless;                                      \
    if (!await_data(file, flags, &is_endless)) return -1; \
    if (is_endless) {                                     \
        SCOPED Wait wait;                                 \
        begin_wait(&wait, NEVER);                         \
        return call;                                      \
    }                                                     \
    ssize_t result = call;                                \
    if (result < 0 && errno == EAGAIN) note_idle_look();  \
    return result

EXPORT ssize_t read(int file, void* data, size_t size) {
    RECEIVE(file, 0, REAL(read)(file, data, size));
}

EXPORT ssize_t readv(int file, const struct iovec* parts, int count) {
    RECEIVE(file, 0, REAL(readv)(file, parts, count));
}

EXPORT ssize_t recv(int file, void* data, size_t size, int flags) {
    RECEIVE(file, flags, REAL(recv)(file, data, size, flags));
}

EXPORT ssize_t recvfrom(int file, void* restrict data, size_t size, int flags, __SOCKADDR_ARG from,
                        socklen_t* restrict from_size) {
    RECEIVE(file, flags, REAL(recvfrom)(file, data, size, flags, from, from_size));
}

EXPORT ssize_t recvmsg(int file, struct msghdr* message, int flags) {
    RECEIVE(file, flags, REAL(recvmsg)(file, message, flags));
}

EXPORT int recvmmsg(int file, struct mmsghdr* messages, unsigned count, int flags,
                    struct timespec* limit) {
    if (limit) object("gives recvmmsg a time limit");
    RECEIVE(file, flags, REAL(recvmmsg)(file, messages, count, flags, limit));
}

// What a program calls if it was built with _FORTIFY_SOURCE. `room` is its buffer's true size.
extern _Noreturn void __chk_fail(void);

EXPORT int __poll_chk(struct pollfd* files, nfds_t count, int limit_ms, size_t room) {
    if (room / sizeof *files < count) __chk_fail();
    return poll(files, count, limit_ms);
}

EXPORT int __ppoll_chk(struct pollfd* files, nfds_t count, const struct timespec* limit,
                       const sigset_t* mask, size_t room) {
    if (room / sizeof *files < count) __chk_fail();
    return ppoll(files, count, limit, mask);
}

EXPORT ssize_t __read_chk(int file, void* data, size_t size, size_t room) {
    if (room < size) __chk_fail();
    return read(file, data, size);
}

EXPORT ssize_t __recv_chk(int file, void* data, size_t size, size_t room, int flags) {
    if (room < size) __chk_fail();
    return recv(file, data, size, flags);
}

EXPORT ssize_t __recvfrom_chk(int file, void* data, size_t size, size_t room, int flags,
                              __SOCKADDR_ARG from, socklen_t* from_size) {
    if (room < size) __chk_fail();
    return recvfrom(file, data, size, flags, from, from_size);
}
