option(WARPCOUNT_FUZZ "Build the libFuzzer targets ptx_fuzzer and npy_fuzzer (needs clang)" OFF)

if(NOT WARPCOUNT_FUZZ)
  # Compiled all the same, so that they keep up with the code.
  add_library(fuzz_entries OBJECT ptx_fuzzer.cpp npy_fuzzer.cpp)
  warpcount_configure(fuzz_entries)
  target_compile_options(fuzz_entries PRIVATE -O0)
  set_target_properties(fuzz_entries PROPERTIES UNITY_BUILD OFF)
  return()
endif()
if(NOT CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  message(FATAL_ERROR "WARPCOUNT_FUZZ needs clang and its runtime (libclang-rt-dev): add -DCMAKE_CXX_COMPILER=clang++")
endif()

# Each target compiles its own instrumented copy of the reader, so the rest of the build stays as it is.
function(add_fuzzer name)
  add_executable(${name} ${name}.cpp ${ARGN})
  warpcount_configure(${name})
  set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  target_compile_options(${name} PRIVATE -O1 -gline-tables-only ${sanitizers})
  target_compile_definitions(${name} PRIVATE _GLIBCXX_ASSERTIONS)
  target_link_options(${name} PRIVATE ${sanitizers})
  target_link_libraries(${name} PRIVATE warpcount_launch)
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON)
endfunction()

file(GLOB parser_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/emulator/ptx/*.cpp)
add_fuzzer(ptx_fuzzer ${parser_sources})
add_fuzzer(npy_fuzzer ${PROJECT_SOURCE_DIR}/engine/arrays/npy.cpp)
