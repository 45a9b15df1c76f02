// The registers that the firmware uses, from ST's RM0090 and the ARMv7-M Architecture Reference
// Manual, and the addresses that the linker script gives.

#ifndef CHIP_H
#define CHIP_H

#include <stdint.h>

#define REGISTER(address) (*(volatile uint32_t*)(address))

#define TIM2_CR1 REGISTER(0x40000000)
#define TIM2_EGR REGISTER(0x40000014)
#define TIM2_CNT REGISTER(0x40000024)
#define TIM2_PSC REGISTER(0x40000028)
#define USART1_SR REGISTER(0x40011000)
#define USART1_DR REGISTER(0x40011004)
#define USART1_CR1 REGISTER(0x4001100C)
#define NVIC_ISER1 REGISTER(0xE000E104)
#define NVIC_ICPR1 REGISTER(0xE000E284)
#define MPU_CTRL REGISTER(0xE000ED94)
#define MPU_RBAR REGISTER(0xE000ED9C)
#define MPU_RASR REGISTER(0xE000EDA0)

extern uint32_t stack_bottom[], stack_top[];
extern uint8_t image_start[], image_end[], data_in_flash[], data_start[], data_end[];
extern uint8_t bss_start[], bss_end[], heap_start[], heap_end[];

int main(void);
void restart_heap_peak(void);
// Tells the rig why, and runs no further.
_Noreturn void stop(const char* why);

#endif
