// A first-fit heap whose peak is the least size at which the same session would fit: the highest
// byte that it has handed out, with every header and gap below.

#include <string.h>

#include "chip.h"
#include "platform.h"

typedef struct {
    uint32_t bytes;  // With this header.
    uint32_t is_free;
} header;

static uint8_t *top = heap_start, *highest = heap_start;

static header* after(header* block) { return (header*)((uint8_t*)block + block->bytes); }

// Joins the free blocks that follow a free one. Those at the top leave the heap.
static void join(header* block) {
    while ((uint8_t*)after(block) < top && after(block)->is_free) {
        block->bytes += after(block)->bytes;
    }
    if ((uint8_t*)after(block) == top) {
        top = (uint8_t*)block;
    }
}

static header* find_gap(size_t bytes) {
    for (header* block = (header*)heap_start; (uint8_t*)block < top; block = after(block)) {
        if (block->is_free) {
            join(block);
            if ((uint8_t*)block < top && block->bytes >= bytes) {
                return block;
            }
        }
    }
    return NULL;
}

// It never gives NULL: wolfSSL might then end the handshake, and that would look like a refusal.
void* XMALLOC(size_t size, void*, int) {
    size_t bytes = sizeof(header) + (size + sizeof(header) - 1) / sizeof(header) * sizeof(header);
    header* block = size < bytes ? find_gap(bytes) : NULL;
    if (!block) {
        if (bytes <= size || bytes > (size_t)(heap_end - top)) {
            stop("out of heap");
        }
        block = (header*)top;
        top += bytes;
        highest = top > highest ? top : highest;
    } else if (block->bytes > bytes) {
        *(header*)((uint8_t*)block + bytes) = (header){block->bytes - bytes, 1};
    }
    *block = (header){bytes, 0};
    return block + 1;
}

void XFREE(void* memory, void*, int) {
    if (memory) {
        ((header*)memory - 1)->is_free = 1;
    }
}

void* XREALLOC(void* memory, size_t size, void* heap, int type) {
    void* moved = XMALLOC(size, heap, type);
    if (memory) {
        size_t held = ((header*)memory - 1)->bytes - sizeof(header);
        memcpy(moved, memory, held < size ? held : size);
        XFREE(memory, heap, type);
    }
    return moved;
}

void restart_heap_peak(void) {
    find_gap(SIZE_MAX);
    highest = top;
}

uint32_t peak_heap_bytes(void) { return (uint32_t)(highest - heap_start); }

// The C library's own allocator is linked for snprintf, which never calls it. It gets no memory.
void* _sbrk(ptrdiff_t) { stop("the C library asked for memory"); }
