/* Cortex-M4. The board's PSRAM stands in for external flash. */
MEMORY
{
  FLASH : ORIGIN = 0x00000000, LENGTH = 256K
  MODEL : ORIGIN = 0x21000000, LENGTH = 16M
  RAM   : ORIGIN = 0x20000000, LENGTH = 4M
}
