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

# Highway's headers alone: see lane_loops.cpp, which includes itself and so cannot share a unit.
target_include_directories(warpcount_emulator SYSTEM PRIVATE $<TARGET_PROPERTY:hwy::hwy,INTERFACE_INCLUDE_DIRECTORIES>)
set(lane_loop_level -O3)
if(WARPCOUNT_SANITIZE)
  # The sanitizers' checks keep every loop from being vectorized, of which clang would warn.
  set(lane_loop_level -O1 $<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed>)
endif()
set_source_files_properties(exec/simd/lane_loops.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON
  COMPILE_OPTIONS "${lane_loop_level};-fno-math-errno;-fno-trapping-math")
