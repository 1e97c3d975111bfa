# Looks for the optional CUDA Toolkit, in the places where the program looks at run time, and sets what it finds:
#   WARPCOUNT_NVCC, WARPCOUNT_CUDA_INCLUDE, WARPCOUNT_CUPTI_INCLUDE, WARPCOUNT_CUDART (the shared runtime library).

_warpcount_find_nvcc()
set(toolkit_roots $ENV{WARPCOUNT_CUDA_HOME})

if(WARPCOUNT_NVCC)
  file(REAL_PATH "${WARPCOUNT_NVCC}" toolkit_nvcc)
  cmake_path(GET toolkit_nvcc PARENT_PATH toolkit_bin)
  cmake_path(GET toolkit_bin PARENT_PATH toolkit_root)
  list(APPEND toolkit_roots "${toolkit_root}")
  set(toolkit_target "targets/${CMAKE_SYSTEM_PROCESSOR}-linux")
  # While pip builds a wheel, the packages that the build asked for take the place of an older toolkit.
  set(toolkit_wheels "")
  if(NOT DEFINED ENV{WARPCOUNT_CUDA_HOME})
    list(TRANSFORM CMAKE_PREFIX_PATH APPEND /nvidia/cu13 OUTPUT_VARIABLE toolkit_wheels)
  endif()
  find_library(WARPCOUNT_CUDART libcudart.so.13 PATHS ${toolkit_roots} ${toolkit_wheels}
               PATH_SUFFIXES lib64 lib ${toolkit_target}/lib targets/sbsa-linux/lib NO_DEFAULT_PATH)
  if(WARPCOUNT_CUDART MATCHES "^(.*/nvidia/cu13)/lib/")
    set(toolkit_roots "${CMAKE_MATCH_1}")
  endif()
  set(toolkit_includes include ${toolkit_target}/include targets/sbsa-linux/include extras/CUPTI/include)
  find_path(WARPCOUNT_CUDA_INCLUDE cuda.h PATHS ${toolkit_roots} PATH_SUFFIXES ${toolkit_includes} NO_DEFAULT_PATH)
  find_path(WARPCOUNT_CUPTI_INCLUDE cupti_range_profiler.h PATHS ${toolkit_roots} PATH_SUFFIXES ${toolkit_includes}
            NO_DEFAULT_PATH)
endif()
