/* The STM32F405 has 128 kB of SRAM here, and 64 kB coupled to its core at 0x10000000. QEMU 7.2 maps
   all 192 kB here instead. The firmware keeps to the 128 kB that both have in the same place. */
MEMORY {
    flash (rx) : ORIGIN = 0x08000000, LENGTH = 1024K
    sram (rw) : ORIGIN = 0x20000000, LENGTH = 128K
}

ENTRY(on_reset)

SECTIONS {
    .text : {
        image_start = .;
        KEEP(*(.vectors))
        *(.text* .rodata*)
        . = ALIGN(4);
    } > flash

    /* The stack is lowest, so that it overflows into no memory at all. */
    .stack (NOLOAD) : {
        stack_bottom = .;
        . += STACK_BYTES;
        stack_top = .;
    } > sram

    .data : {
        data_start = .;
        *(.data*)
        . = ALIGN(4);
        data_end = .;
    } > sram AT > flash
    data_in_flash = LOADADDR(.data);
    image_end = data_in_flash + SIZEOF(.data);

    .bss (NOLOAD) : {
        bss_start = .;
        *(.bss* COMMON)
        . = ALIGN(8);
        bss_end = .;
    } > sram

    /* With no size given, the heap has the rest. */
    .heap (NOLOAD) : {
        heap_start = .;
        . += HEAP_BYTES ? HEAP_BYTES : ORIGIN(sram) + LENGTH(sram) - ABSOLUTE(heap_start);
        heap_end = .;
    } > sram

    /DISCARD/ : { *(.ARM.exidx*) }
}

ASSERT(STACK_BYTES % 8 == 0 && HEAP_BYTES % 8 == 0, "the stack and the heap must be multiples of 8 bytes")
