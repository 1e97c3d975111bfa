if(WARPCOUNT_SANITIZE)
  # Unoptimized as well as sanitized, the emulator is too slow to get through the tests.
  add_compile_options($<$<CONFIG:Debug>:-O1>)
endif()

warpcount_add_library(launch FOLDERS launch USES warpcount_base COLD)
warpcount_add_library(ptx FOLDERS ptx USES warpcount_launch COLD)
warpcount_add_library(isa FOLDERS isa USES warpcount_ptx)
warpcount_add_library(passes FOLDERS passes USES warpcount_isa COLD)
warpcount_add_library(emulator FOLDERS exec exec/program exec/registers exec/simd exec/steps exec/workgroup
                      USES warpcount_passes Threads::Threads)
warpcount_add_library(checks FOLDERS checks USES warpcount_emulator)

# Many CPUs guess a switch's jump far worse than its branches: see call_sites.hpp. And g++ would read two members that
# were just written one by one as a vector, which has to wait for both.
target_compile_options(warpcount_emulator PRIVATE -fno-jump-tables $<$<CXX_COMPILER_ID:GNU>:-fno-tree-slp-vectorize>)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  # It would also clear a LaneMask with `rep stos`, which takes longer to start than most steps take in all.
  target_compile_options(warpcount_emulator PRIVATE $<$<CXX_COMPILER_ID:GNU>:-mstringop-strategy=libcall>)
endif()

# Highway's headers alone: see levels.hpp. A file of loops includes itself for each level, and so cannot share a unit.
target_include_directories(warpcount_emulator SYSTEM PRIVATE $<TARGET_PROPERTY:hwy::hwy,INTERFACE_INCLUDE_DIRECTORIES>)
set(lane_loop_level -O3 $<$<CXX_COMPILER_ID:GNU>:-ftree-slp-vectorize>)
if(WARPCOUNT_SANITIZE)
  set(lane_loop_level -O1)
endif()
# Not every level has vectors for every meaning, and a sanitized build has them for none. clang would warn of each.
target_compile_options(warpcount_emulator PRIVATE $<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed>)
set(level_files integer float move product warp)
list(TRANSFORM level_files REPLACE ".+" "exec/simd/\\0_loops.cpp")
set_source_files_properties(${level_files} PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON
  COMPILE_OPTIONS "${lane_loop_level};-fno-math-errno;-fno-trapping-math")
