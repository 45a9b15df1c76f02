// A wrapper script's exit code may hide that its program crashed. So whoever reaps a child that
// died of a fault adds the signal's number, as one byte, to the file that AERORIG_CRASHES names.
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "preload.h"

// Scripts end their own helpers with other signals, such as SIGTERM and SIGPIPE.
static void note_death(int by) {
    bool is_fault = by == SIGSEGV || by == SIGBUS || by == SIGABRT || by == SIGILL ||
                    by == SIGFPE || by == SIGSYS || by == SIGTRAP;
    const char* path = is_fault ? getenv("AERORIG_CRASHES") : NULL;
    if (!path) return;
    int error = errno;
    int file = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (file >= 0) {
        unsigned char number = (unsigned char)by;
        (void)!write(file, &number, 1);
        close(file);
    }
    errno = error;
}

EXPORT pid_t wait4(pid_t which, int* status, int options, struct rusage* usage) {
    int found = 0;
    pid_t child = REAL(wait4)(which, &found, options, usage);
    if (child > 0 && status) *status = found;
    if (child > 0 && WIFSIGNALED(found)) note_death(WTERMSIG(found));
    return child;
}

EXPORT pid_t wait3(int* status, int options, struct rusage* usage) {
    return wait4(-1, status, options, usage);
}

EXPORT pid_t waitpid(pid_t which, int* status, int options) {
    return wait4(which, status, options, NULL);
}

EXPORT pid_t wait(int* status) { return wait4(-1, status, 0, NULL); }

EXPORT int waitid(idtype_t kind, id_t which, siginfo_t* found, int options) {
    int result = REAL(waitid)(kind, which, found, options);
    if (result == 0 && found && (found->si_code == CLD_KILLED || found->si_code == CLD_DUMPED)) {
        note_death(found->si_status);
    }
    return result;
}
