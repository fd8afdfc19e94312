# A toolchain file for QEMU's MPS2 boards, with newlib doing its input and output by semihosting.
set(CPU_FLAGS "-mcpu=cortex-m4 -mfloat-abi=hard" CACHE STRING "The core and its float ABI")
set(FLASH_START 0x00000000 CACHE STRING "Where the board's flash is")
set(RAM_START 0x20000000 CACHE STRING "Where its RAM is")

set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR arm)
set(CMAKE_C_COMPILER arm-none-eabi-gcc)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
set(CMAKE_C_FLAGS_INIT "${CPU_FLAGS} -mthumb -Os -std=c99 -Wall -Wextra -Wpedantic")
set(CMAKE_EXE_LINKER_FLAGS_INIT "--specs=rdimon.specs -nostartfiles -Wl,--gc-sections \
-Wl,--defsym=flash_start=${FLASH_START},--defsym=ram_start=${RAM_START} \
\"-T${CMAKE_CURRENT_LIST_DIR}/qemu.ld\"")
