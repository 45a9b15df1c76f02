// The agent as a program on the PC. Its serial line is standard input and output.

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#include "painted_stack.h"
#include "platform.h"

enum { STACK_BYTES = 512 << 10, GUARD_BYTES = 1 << 20, NS_PER_S = 1000000000 };

static uint32_t* stack;
static size_t held_bytes, most_held_bytes;

// Blocks count by their usable size, as they do in the OpenSSL agent.
void* XREALLOC(void* block, size_t size, void*, int) {
    held_bytes -= malloc_usable_size(block);
    if (!(block = realloc(block, size ? size : 1))) {
        aerorig_panic("out of heap");
        fflush(stdout);
        abort();
    }
    held_bytes += malloc_usable_size(block);
    most_held_bytes = held_bytes > most_held_bytes ? held_bytes : most_held_bytes;
    return block;
}

void* XMALLOC(size_t size, void* heap, int type) { return XREALLOC(NULL, size, heap, type); }

void XFREE(void* block, void*, int) {
    held_bytes -= malloc_usable_size(block);
    free(block);
}

void restart_peaks(void) {
    most_held_bytes = held_bytes;
    paint_stack(stack);
}

uint32_t peak_heap_bytes(void) { return (uint32_t)most_held_bytes; }

uint32_t peak_stack_bytes(void) { return stack_used(stack, stack + STACK_BYTES / sizeof *stack); }

static int read_line(uint8_t* bytes, size_t room) {
    fflush(stdout);
    ssize_t size = read(STDIN_FILENO, bytes, room);
    return size > 0 ? (int)size : -1;
}

static void write_line(const uint8_t* bytes, size_t size) { fwrite(bytes, 1, size, stdout); }

static uint64_t cpu_ns(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (uint64_t)time.tv_sec * NS_PER_S + (uint64_t)time.tv_nsec;
}

static void serve(void) {
    static uint8_t buffer[1 << 17];
    static struct utsname system;
    uname(&system);
    static aerorig_port port = {
        .processor = system.machine,
        .buffer = buffer,
        .buffer_bytes = sizeof buffer,
        .read = read_line,
        .write = write_line,
        .cycles = cpu_ns,
        .cycles_per_s = NS_PER_S,
    };
    serve_with_wolfssl(&port);
}

// It serves on a stack of its own, which has nothing accessible below it.
int main(void) {
    uint8_t* guard =
        mmap(NULL, GUARD_BYTES + STACK_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ucontext_t here, there;
    if (guard == MAP_FAILED ||
        mprotect(guard + GUARD_BYTES, STACK_BYTES, PROT_READ | PROT_WRITE) != 0 ||
        getcontext(&there) != 0) {
        perror("no stack");
        return EXIT_FAILURE;
    }
    stack = (uint32_t*)(guard + GUARD_BYTES);
    there.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_BYTES};
    there.uc_link = &here;
    makecontext(&there, serve, 0);
    return swapcontext(&here, &there) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
