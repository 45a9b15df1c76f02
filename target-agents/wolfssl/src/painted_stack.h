// Finds how deep a stack has been used, from the words that are no longer as they were painted.

#ifndef PAINTED_STACK_H
#define PAINTED_STACK_H

#include <stdint.h>

#define STACK_PAINT 0xA5C35A3Cu

// Paints from `bottom` to a little below the caller's frame.
__attribute__((noinline)) static void paint_stack(volatile uint32_t* bottom) {
    enum { OWN_FRAME_WORDS = 32 };
    const uint32_t* end = (uint32_t*)__builtin_frame_address(0) - OWN_FRAME_WORDS;
    while (bottom < end) {
        *bottom++ = STACK_PAINT;
    }
}

static uint32_t stack_used(const uint32_t* bottom, const uint32_t* top) {
    while (bottom < top && *bottom == STACK_PAINT) {
        bottom++;
    }
    return (uint32_t)(top - bottom) * sizeof *top;
}

#endif
