/* Cortex-M7. The board's PSRAM stands in for external flash. */
MEMORY
{
  FLASH : ORIGIN = 0x00000000, LENGTH = 256K
  MODEL : ORIGIN = 0x60000000, LENGTH = 16M
  RAM   : ORIGIN = 0x20000000, LENGTH = 4M
}
