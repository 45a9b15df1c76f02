// Calls after which something outside the rig's clock can wake the program. They work as ever, and
// the rig goes over to real time.
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "preload.h"

static const char ALARM[] = "sets an alarm";
static const char DAEMON[] = "leaves its process group";

// The kernel's timer must not start while the program's clocks still stand, or it would end early
// by them. The wait is bounded, since the rig may be gone.
static void await_real_time(const char* reason) {
    const struct timespec pause = {0, 200000};
    int saved_errno = errno;
    object(reason);
    int64_t give_up_ns = real_ns(CLOCK_MONOTONIC) + 10 * SECOND_NS;
    while (is_simulated() && real_ns(CLOCK_MONOTONIC) < give_up_ns) {
        REAL(syscall)(SYS_nanosleep, &pause, NULL);  // nanosleep() could cancel the thread.
    }
    errno = saved_errno;
}

EXPORT unsigned alarm(unsigned after_s) {
    if (after_s) await_real_time(ALARM);
    return REAL(alarm)(after_s);
}

EXPORT useconds_t ualarm(useconds_t after_us, useconds_t every_us) {
    if (after_us) await_real_time(ALARM);
    return REAL(ualarm)(after_us, every_us);
}

EXPORT int setitimer(__itimer_which_t which, const struct itimerval* restrict setting,
                     struct itimerval* restrict before) {
    if (which == ITIMER_REAL && setting && timerisset(&setting->it_value)) await_real_time(ALARM);
    return REAL(setitimer)(which, setting, before);
}

// The program's clocks may be ahead of the kernel's, so a time on them becomes a length of time.
static struct itimerspec from_now(const struct itimerspec* setting) {
    struct itimerspec relative = *setting;
    if (to_ns(&setting->it_value)) {
        bool is_date = to_ns(&setting->it_value) > page()->calendar_origin_ns / 2;
        int64_t due_ns =
            run_time_ns(is_date ? CLOCK_REALTIME : CLOCK_MONOTONIC, &setting->it_value);
        int64_t left_ns = due_ns - read_clock_ns();
        relative.it_value = to_timespec(left_ns > 0 ? left_ns : 1);  // 0 would stop the timer.
    }
    return relative;
}

EXPORT int timer_settime(timer_t timer, int flags, const struct itimerspec* restrict setting,
                         struct itimerspec* restrict before) {
    await_real_time(ALARM);
    if (!page() || !setting || !(flags & TIMER_ABSTIME)) {
        return REAL(timer_settime)(timer, flags, setting, before);
    }
    struct itimerspec relative = from_now(setting);
    return REAL(timer_settime)(timer, 0, &relative, before);
}

EXPORT int timerfd_settime(int file, int flags, const struct itimerspec* setting,
                           struct itimerspec* before) {
    await_real_time("uses a timerfd");
    if (!page() || !setting || !(flags & TFD_TIMER_ABSTIME)) {
        return REAL(timerfd_settime)(file, flags, setting, before);
    }
    struct itimerspec relative = from_now(setting);
    return REAL(timerfd_settime)(file, 0, &relative, before);
}

EXPORT pid_t setsid(void) {
    object(DAEMON);
    return REAL(setsid)();
}

EXPORT int daemon(int keeps_folder, int keeps_files) {
    object(DAEMON);
    return REAL(daemon)(keeps_folder, keeps_files);
}

EXPORT int listen(int file, int backlog) {
    object("listens for connections");
    return REAL(listen)(file, backlog);
}

// Any other program answers in real time.
static void note_peer(const struct sockaddr* peer) {
    if (!peer || !page() || peer->sa_family == AF_UNSPEC || peer->sa_family == AF_NETLINK) return;
    bool has_port = peer->sa_family == AF_INET || peer->sa_family == AF_INET6;
    int port = has_port ? ntohs(((const struct sockaddr_in*)peer)->sin_port) : -1;
    if (port != page()->rig_ports[0] && port != page()->rig_ports[1]) {
        object("talks to another program than the rig");
    }
}

EXPORT int connect(int file, __CONST_SOCKADDR_ARG peer, socklen_t size) {
    int result = REAL(connect)(file, peer, size);
    if (result == 0 || errno == EINPROGRESS) note_peer(peer.__sockaddr__);
    return result;
}

EXPORT ssize_t sendto(int file, const void* data, size_t size, int flags, __CONST_SOCKADDR_ARG to,
                      socklen_t to_size) {
    ssize_t result = REAL(sendto)(file, data, size, flags, to, to_size);
    if (result >= 0 && to_size) note_peer(to.__sockaddr__);
    return result;
}

EXPORT ssize_t sendmsg(int file, const struct msghdr* message, int flags) {
    ssize_t result = REAL(sendmsg)(file, message, flags);
    if (result >= 0 && message->msg_namelen) note_peer(message->msg_name);
    return result;
}

EXPORT int sendmmsg(int file, struct mmsghdr* messages, unsigned count, int flags) {
    int sent = REAL(sendmmsg)(file, messages, count, flags);
    for (int place = 0; place < sent; place++) {
        if (messages[place].msg_hdr.msg_namelen) note_peer(messages[place].msg_hdr.msg_name);
    }
    return sent;
}
