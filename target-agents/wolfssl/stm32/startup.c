// From reset to `main`, and what happens at a fault.

#include <string.h>

#include "aerorig.h"
#include "chip.h"

// Fields of MPU_RASR.
#define NEVER_EXECUTED (1u << 28)
#define READ_ONLY (6u << 24)
#define WRITABLE (3u << 24)
#define NORMAL_MEMORY (1u << 17)
#define DEVICE (1u << 16)
#define SIZE_IN_BITS(bits) (((bits) - 1u) << 1 | 1u)

void stop(const char* why) {
    aerorig_panic(why);
    for (;;) {
        __asm volatile("cpsid i; wfi");
    }
}

static void allow(uint32_t region, uint32_t base, uint32_t attributes) {
    enum { REGION_IS_GIVEN = 1 << 4 };
    MPU_RBAR = base | REGION_IS_GIVEN | region;
    MPU_RASR = attributes;
}

// Any other access is a fault, be it below the stack or in the RAM that only QEMU has.
static void protect_memory(void) {
    allow(0, 0x08000000, READ_ONLY | NORMAL_MEMORY | SIZE_IN_BITS(20));
    allow(1, 0x20000000, NEVER_EXECUTED | WRITABLE | NORMAL_MEMORY | SIZE_IN_BITS(17));
    allow(2, 0x40000000, NEVER_EXECUTED | WRITABLE | DEVICE | SIZE_IN_BITS(29));
    MPU_CTRL = 1;
    __asm volatile("dsb; isb");
}

void on_reset(void) {
    protect_memory();
    memcpy(data_start, data_in_flash, (size_t)(data_end - data_start));
    memset(bss_start, 0, (size_t)(bss_end - bss_start));
    main();
    stop("the serial line closed");
}

__attribute__((used)) static void explain_fault(const uint32_t* stack_pointer) {
    enum { LARGEST_PUSH_WORDS = 16 };
    stop(stack_pointer < stack_bottom + LARGEST_PUSH_WORDS ? "out of stack" : "a hard fault");
}

// The stack may be what failed, so the handler moves to the heap, which has no more use.
__attribute__((naked)) static void on_fault(void) {
    __asm volatile("mov r0, sp; ldr r1, =heap_end; mov sp, r1; b explain_fault");
}

// No interrupt is ever taken, so none has a vector.
__attribute__((section(".vectors"), used)) static const struct {
    uint32_t* stack_pointer;
    void (*reset)(void), (*faults[14])(void);
} VECTORS = {stack_top, on_reset, {[0 ... 13] = on_fault}};
