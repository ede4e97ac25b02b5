/* The memory of an STM32F411xE. */

MEMORY {
  FLASH (rx) : ORIGIN = 0x08000000, LENGTH = 512K
  RAM (rw) : ORIGIN = 0x20000000, LENGTH = 128K
}

ENTRY(on_reset)

SECTIONS {
  .vectors : { KEEP(*(.vectors)) } > FLASH
  .text : { *(.text .text.* .rodata .rodata.*) } > FLASH
  .ARM.exidx : { *(.ARM.exidx .ARM.exidx.*) } > FLASH

  /* CMakeLists.txt gives the model these two. */
  .model_code : { *(.model_code) } > FLASH
  .model_constants : { *(.model_constants) } > FLASH

  /* The stack comes first, so that an overflow faults and cannot corrupt data. */
  .stack (NOLOAD) : {
    . += 8K;
    stack_top = .;
  } > RAM

  /* The arena needs no initial value. */
  .arena (NOLOAD) : { *(.arena) } > RAM

  .bss (NOLOAD) : {
    bss_begin = .;
    *(.bss .bss.* COMMON)
    bss_end = .;
  } > RAM

  .data : {
    data_begin = .;
    *(.data .data.*)
    data_end = .;
  } > RAM AT> FLASH
  data_image = LOADADDR(.data);
}
