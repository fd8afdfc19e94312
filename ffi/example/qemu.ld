/* QEMU loads each section where it is to run, and clears RAM, so start-up copies nothing. */
ENTRY(reset)
SECTIONS
{
  . = flash_start;
  .text : { KEEP(*(.vectors)) *(.text*) *(.rodata*) }
  .ARM.exidx : { *(.ARM.exidx*) }

  . = ram_start;
  .data : { *(.data*) }
  .bss : { *(.bss*) *(COMMON) }
  end = ALIGN(8);
  stack_top = ram_start + 2M;
}
