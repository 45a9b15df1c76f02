// The agent as firmware for QEMU's STM32F405. Its serial line is USART1.
//
// QEMU needs no clocks, pins or baud rate, so nothing here sets them up.

#include "chip.h"
#include "painted_stack.h"
#include "platform.h"

enum { QEMU_TIMER_HZ = 1000000000, TICKS_PER_S = 1000000 };
enum { RECEIVED = 1 << 5, CAN_SEND = 1 << 7 };  // USART1_SR
enum { RECEIVER = 1 << 2, SENDER = 1 << 3, WAKE_ON_BYTE = 1 << 5, USART_ON = 1 << 13 };  // CR1
enum { USART1_INTERRUPT = 1 << (37 - 32) };
enum { TIMER_ON = 1, LOAD_PRESCALER = 1 };  // TIM2_CR1, TIM2_EGR

// QEMU has no cycle counter, and runs this timer by the PC's clock. It needs no interrupt, which
// would add to the stack at moments that no seed fixes.
static uint64_t ticks(void) {
    static uint64_t total;
    return total += (uint32_t)(TIM2_CNT - (uint32_t)total);
}

static void sleep_until_a_byte_comes(void) {
    NVIC_ICPR1 = USART1_INTERRUPT;
    if (!(USART1_SR & RECEIVED)) {
        __asm volatile("wfi");
    }
}

static int read_line(uint8_t* bytes, size_t) {
    while (!(USART1_SR & RECEIVED)) {
        sleep_until_a_byte_comes();
    }
    *bytes = (uint8_t)USART1_DR;
    return 1;
}

static void write_line(const uint8_t* bytes, size_t size) {
    while (size--) {
        while (!(USART1_SR & CAN_SEND)) {
        }
        USART1_DR = *bytes++;
    }
}

void restart_peaks(void) {
    restart_heap_peak();
    paint_stack(stack_bottom);
}

uint32_t peak_stack_bytes(void) { return stack_used(stack_bottom, stack_top); }

int main(void) {
    static uint8_t buffer[BUFFER_BYTES];
    static aerorig_port port;
    port = (aerorig_port){
        .processor = "Cortex-M4",
        .buffer = buffer,
        .buffer_bytes = sizeof buffer,
        .read = read_line,
        .write = write_line,
        .cycles = ticks,
        .cycles_per_s = TICKS_PER_S,
        .image = image_start,
        .image_bytes = (size_t)(image_end - image_start),
    };
    __asm volatile("cpsid i" ::: "memory");  // An interrupt then only ends a sleep.
    NVIC_ISER1 = USART1_INTERRUPT;
    USART1_CR1 = USART_ON | SENDER | RECEIVER | WAKE_ON_BYTE;
    TIM2_PSC = QEMU_TIMER_HZ / TICKS_PER_S - 1;
    TIM2_EGR = LOAD_PRESCALER;
    TIM2_CR1 = TIMER_ON;
    serve_with_wolfssl(&port);
    return 0;
}
