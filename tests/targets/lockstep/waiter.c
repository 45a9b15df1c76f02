// Waits in the way that its argument names, and prints how long that took by its own clock.
// Each way waits for 100 s. Those that the rig can't follow wait for 0.2 s or 2 s.
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <sys/times.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <threads.h>
#include <time.h>
#include <unistd.h>

#define WAY(name) else if (!strcmp(way, name))
#define EXPECT(condition) \
    if (!(condition)) exit(9)

static struct timespec length = {100, 0}, brief = {0, 200000000};
static volatile size_t one = 1;  // Unknown to the compiler, so that it calls the checked variants.

static double read_s(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec + now.tv_nsec / 1e9;
}

static struct timespec* later(clockid_t clock) {
    static struct timespec then;
    clock_gettime(clock, &then);
    then.tv_sec += 100;
    return &then;
}

static int timed_socket(time_t limit_s) {
    int file = socket(AF_INET, SOCK_DGRAM, 0);
    setsockopt(file, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){limit_s, 0}, 16);
    return file;
}

static void* sleep_100(void* unused) { return sleep(100), unused; }
static void ignore(int number) { (void)number; }

// A system call that no preloaded library can stand in for.
static long bare_call(long number, long first, long second) {
#ifdef __x86_64__
    __asm__ volatile("syscall" : "+a"(number) : "D"(first), "S"(second) : "rcx", "r11", "memory");
    return number;
#else
    register long x8 __asm__("x8") = number, x0 __asm__("x0") = first, x1 __asm__("x1") = second;
    __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1) : "memory");
    return x0;
#endif
}

static double bare_read_s(void) {
    struct timespec now;
    bare_call(SYS_clock_gettime, CLOCK_MONOTONIC, (long)&now);
    return now.tv_sec + now.tv_nsec / 1e9;
}

static int wait_soundly(const char* way) {
    char data[8];
    struct pollfd input[1] = {{0, POLLIN, 0}};
    struct iovec part = {data, 1};
    struct epoll_event event;
    struct timeval limit = {100, 0};
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
    pthread_t thread;
    sigset_t all;
    sem_t semaphore;
    fd_set set;
    int word = 0, file = timed_socket(100), epoll = epoll_create1(0);
    FD_ZERO(&set);
    FD_SET(0, &set);
    sigfillset(&all);
    sem_init(&semaphore, 0, 0);
    pthread_mutex_lock(&mutex);
    if (0) {
    }
    WAY("select") {
        EXPECT(!select(1, &set, NULL, NULL, &limit) && !FD_ISSET(0, &set) && !timerisset(&limit));
    }
    WAY("pselect") { EXPECT(!pselect(1, &set, NULL, NULL, &length, &all)); }
    WAY("poll") { EXPECT(!poll(input, one, 100000)); }
    WAY("ppoll") { EXPECT(!ppoll(input, one, &length, &all)); }
    WAY("epoll_wait") { EXPECT(!epoll_wait(epoll, &event, 1, 100000)); }
    WAY("epoll_pwait") { EXPECT(!epoll_pwait(epoll, &event, 1, 100000, &all)); }
    WAY("epoll_pwait2") { EXPECT(!epoll_pwait2(epoll, &event, 1, &length, NULL)); }
    WAY("sleep") { EXPECT(!sleep(100)); }
    WAY("usleep") {
        for (int count = 0; count < 200; count++) EXPECT(!usleep(500000));
    }
    WAY("nanosleep") { EXPECT(!nanosleep(&length, NULL)); }
    WAY("thrd_sleep") { EXPECT(!thrd_sleep(&length, NULL)); }
    WAY("clock_nanosleep") {
        EXPECT(!clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, later(CLOCK_REALTIME), NULL));
    }
    WAY("read") { EXPECT(read(file, data, one) < 0); }
    WAY("readv") { EXPECT(readv(file, &part, 1) < 0); }
    WAY("recv") { EXPECT(recv(file, data, one, 0) < 0); }
    WAY("recvfrom") { EXPECT(recvfrom(file, data, one, 0, NULL, NULL) < 0); }
    WAY("recvmsg") {
        EXPECT(recvmsg(file, &(struct msghdr){.msg_iov = &part, .msg_iovlen = 1}, 0) < 0);
    }
    WAY("fgets") { EXPECT(fgets(data, sizeof data, stdin)); }
    WAY("cond_timedwait") {
        EXPECT(pthread_cond_timedwait(&condition, &mutex, later(CLOCK_REALTIME)));
    }
    WAY("cond_clockwait") {
        EXPECT(pthread_cond_clockwait(&condition, &mutex, CLOCK_MONOTONIC, later(CLOCK_MONOTONIC)));
    }
    WAY("mutex_timedlock") { EXPECT(pthread_mutex_timedlock(&mutex, later(CLOCK_REALTIME))); }
    WAY("sem_timedwait") { EXPECT(sem_timedwait(&semaphore, later(CLOCK_REALTIME))); }
    WAY("futex") { EXPECT(syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, &length)); }
    WAY("thread") {
        pthread_create(&thread, NULL, sleep_100, NULL);
        pthread_join(thread, NULL);
    }
    WAY("cancelled_thread") {
        pthread_create(&thread, NULL, sleep_100, NULL);
        sleep(1);
        pthread_cancel(thread);
        pthread_join(thread, NULL);
        sleep(99);
    }
    WAY("fork") {
        if (!fork()) _exit(sleep(100));
        wait(NULL);
    }
    WAY("system") { EXPECT(!system("sleep 100")); }
    WAY("signal") {
        signal(SIGUSR1, ignore);
        if (!fork()) _exit(sleep(100) || kill(getppid(), SIGUSR1));
        unsigned left_s = sleep(250);
        EXPECT(left_s == 149 || left_s == 150);
    }
    WAY("signals_reset") {
        for (int number = 1; number < NSIG; number++) signal(number, SIG_DFL);
        sigprocmask(SIG_SETMASK, &all, NULL);
        sleep(100);
    }
    else return 0;
    return 1;
}

static void wait_unsoundly(const char* way) {
    double until_s = read_s(CLOCK_MONOTONIC) + 0.2;
    struct itimerspec due = {.it_value = {until_s, (until_s - (long)until_s) * 1e9}};
    struct sockaddr_in other = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {0}};
    char data[8];
    signal(SIGALRM, ignore);
    if (0) {
    }
    WAY("setitimer") {
        setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, 200000}}, NULL);
        pause();
    }
    WAY("alarm") { alarm(1000), nanosleep(&brief, NULL); }
    WAY("timer") {
        timer_t timer;
        timer_create(CLOCK_MONOTONIC, NULL, &timer);
        timer_settime(timer, TIMER_ABSTIME, &due, NULL);
        pause();
    }
    WAY("timerfd") {
        int file = timerfd_create(CLOCK_MONOTONIC, 0);
        timerfd_settime(file, TFD_TIMER_ABSTIME, &due, NULL);
        EXPECT(read(file, data, 8) == 8);
    }
    WAY("bare_sleep") { bare_call(SYS_nanosleep, (long)&(struct timespec){2, 0}, 0); }
    WAY("bare_clock") {
        for (double end_s = bare_read_s() + 2, left_s; (left_s = end_s - bare_read_s()) > 0;) {
            usleep(left_s * 1e6);
        }
    }
    WAY("stdio_socket") { fgetc(fdopen(timed_socket(2), "r")); }
    WAY("spin") {
        while (read_s(CLOCK_MONOTONIC) < until_s) {
        }
    }
    WAY("other_program") {
        int file = socket(AF_INET, SOCK_DGRAM, 0);
        socklen_t size = sizeof other;
        EXPECT(!bind(file, &other, size) && !getsockname(file, &other, &size));
        sendto(file, "", 1, 0, &other, size);
        nanosleep(&brief, NULL);
    }
    WAY("named_pipe") {
        EXPECT(!mkfifo("pipe", 0600) && open("pipe", O_RDWR) >= 0);
        nanosleep(&brief, NULL);
    }
    WAY("waiting_thread") {
        pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
        pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
        if (!fork()) _exit(usleep(100000) || alarm(1000));
        pthread_mutex_lock(&mutex);
        EXPECT(pthread_cond_clockwait(&condition, &mutex, CLOCK_MONOTONIC, &due.it_value));
    }
    WAY("brief") { nanosleep(&brief, NULL); }
    else exit(8);
}

static void read_all(double* times_s) {
    struct timeval day;
    struct timespec standard;
    struct tms unused;
    gettimeofday(&day, NULL);
    timespec_get(&standard, TIME_UTC);
    times_s[0] = read_s(CLOCK_MONOTONIC);
    times_s[1] = read_s(CLOCK_REALTIME);
    times_s[2] = read_s(CLOCK_BOOTTIME);
    times_s[3] = day.tv_sec + day.tv_usec / 1e6;
    times_s[4] = standard.tv_sec + standard.tv_nsec / 1e9;
    times_s[5] = (double)times(&unused) / sysconf(_SC_CLK_TCK);
    times_s[6] = time(NULL);
}

int main(int count, char** arguments) {
    double before_s[7], after_s[7];
    EXPECT(count >= 2);
    read_all(before_s);
    if (!wait_soundly(arguments[1])) wait_unsoundly(arguments[1]);
    read_all(after_s);
    printf("waited");
    for (int place = 0; place < 7; place++) printf(" %f", after_s[place] - before_s[place]);
    printf(" from %f\n", before_s[1]);
    fflush(stdout);
    for (;;) pause();
}
