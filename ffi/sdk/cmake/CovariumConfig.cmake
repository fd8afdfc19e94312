# find_package(Covarium) defines the target Covarium::covarium.
#
# The library is chosen by the -mcpu, -mfloat-abi, -march and -mabi among the compiler's flags. If
# those are set on targets only, set COVARIUM_TARGET to the name of a folder in lib.

get_filename_component(_covarium_root "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

function(_covarium_guess_target result)
  get_directory_property(options COMPILE_OPTIONS)
  set(flags "${CMAKE_CXX_FLAGS} ${CMAKE_C_FLAGS} ${options}")
  set(abi soft)
  if(flags MATCHES "-mfloat-abi=([a-z]+)")
    set(abi ${CMAKE_MATCH_1})
  endif()
  if(flags MATCHES "-mcpu=cortex-m(0|1|23)([^0-9]|$)")
    set(${result} cortex-m0plus-soft PARENT_SCOPE)
  elseif(flags MATCHES "-mcpu=cortex-m[0-9]+[+a-z.]*[+]no(dsp|mve)")
    # The libraries for these cores use both extensions.
    string(REPLACE softfp soft plain cortex-m3-${abi})
    set(${result} ${plain} PARENT_SCOPE)
  elseif(flags MATCHES "-mcpu=cortex-m85")
    set(${result} cortex-m55-${abi} PARENT_SCOPE)
  elseif(flags MATCHES "-mcpu=(cortex-m[0-9]+)")
    set(${result} ${CMAKE_MATCH_1}-${abi} PARENT_SCOPE)
  elseif(NOT flags MATCHES "-march=rv32(im|g)a?f?d?c" OR flags MATCHES "-mabi=ilp32[de]")
    # Every RISC-V library needs the M and C extensions.
  elseif(flags MATCHES "-mabi=ilp32f")
    set(${result} rv32imafc-ilp32f PARENT_SCOPE)
  elseif(flags MATCHES "-march=rv32(ima|g)")
    set(${result} rv32imac-ilp32 PARENT_SCOPE)
  else()
    set(${result} rv32imc-ilp32 PARENT_SCOPE)
  endif()
endfunction()

set(_covarium_target "${COVARIUM_TARGET}")
if(NOT _covarium_target)
  _covarium_guess_target(_covarium_target)
endif()

if(NOT EXISTS "${_covarium_root}/lib/${_covarium_target}/libcovarium.a")
  file(GLOB _covarium_targets RELATIVE "${_covarium_root}/lib" "${_covarium_root}/lib/*-*")
  string(REPLACE ";" ", " _covarium_targets "${_covarium_targets}")
  set(Covarium_FOUND FALSE)
  set(Covarium_NOT_FOUND_MESSAGE
    "This SDK has no library for the target '${_covarium_target}'. Set COVARIUM_TARGET to one of: ${_covarium_targets}")
elseif(NOT TARGET Covarium::covarium)
  add_library(Covarium::covarium STATIC IMPORTED GLOBAL)
  set_target_properties(Covarium::covarium PROPERTIES
    IMPORTED_LOCATION "${_covarium_root}/lib/${_covarium_target}/libcovarium.a"
    INTERFACE_INCLUDE_DIRECTORIES "${_covarium_root}/include")
endif()
