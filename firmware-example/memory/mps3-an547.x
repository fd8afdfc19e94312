/* Cortex-M55. The board's DDR stands in for external flash. */
MEMORY
{
  FLASH : ORIGIN = 0x00000000, LENGTH = 256K
  MODEL : ORIGIN = 0x60000000, LENGTH = 16M
  RAM   : ORIGIN = 0x21000000, LENGTH = 4M
}
