# This folder as an ESP-IDF component. For other CMake projects, see lib/cmake/Covarium.
idf_component_register(INCLUDE_DIRS include)

if(CONFIG_IDF_TARGET_ARCH_XTENSA)
  set(target xtensa-${CONFIG_IDF_TARGET})
elseif(CONFIG_SOC_CPU_HAS_FPU)
  set(target rv32imafc-ilp32f)
else()
  set(target rv32imc-ilp32)
endif()

set(library "${CMAKE_CURRENT_LIST_DIR}/lib/${target}/libcovarium.a")
if(NOT EXISTS "${library}")
  message(FATAL_ERROR "${library} is missing. README.md says how to build it.")
endif()
add_prebuilt_library(covarium_library "${library}")
target_link_libraries(${COMPONENT_LIB} INTERFACE covarium_library)
