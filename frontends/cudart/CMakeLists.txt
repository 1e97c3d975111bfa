if(NOT WARPCOUNT_CUDART OR NOT WARPCOUNT_CUDA_INCLUDE)
  message(STATUS "No CUDA Toolkit 13: this build has no `warpcount exec`")
  return()
endif()

find_path(WARPCOUNT_ZSTD_INCLUDE zstd.h REQUIRED)
find_library(WARPCOUNT_ZSTD_LIBRARY zstd REQUIRED)

add_executable(warpcount_error_texts generator/error_texts.cpp)
target_compile_features(warpcount_error_texts PRIVATE cxx_std_20)
target_link_libraries(warpcount_error_texts PRIVATE ${WARPCOUNT_CUDART})

find_path(WARPCOUNT_BLAS_INCLUDE cublasLt.h PATHS ${WARPCOUNT_CUDA_INCLUDE} NO_DEFAULT_PATH)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/toolkit.cpp ${CMAKE_CURRENT_BINARY_DIR}/aliases.ld)
add_custom_command(OUTPUT ${generated}
  COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DCUDART=${WARPCOUNT_CUDART} -DINCLUDE=${WARPCOUNT_CUDA_INCLUDE}
          -DBLAS_INCLUDE=${WARPCOUNT_BLAS_INCLUDE} -DOUT=${CMAKE_CURRENT_BINARY_DIR}
          -DERROR_TEXTS=$<TARGET_FILE:warpcount_error_texts> -P ${CMAKE_CURRENT_SOURCE_DIR}/generator/Generate.cmake
  DEPENDS warpcount_error_texts generator/Generate.cmake ${WARPCOUNT_CUDART} VERBATIM)

file(GLOB sources CONFIGURE_DEPENDS *.cpp api/*.cpp driver/*.cpp libraries/*.cpp)
set(fronts cudart.so.13 cudart.so.12 cuda.so.1 curand.so.10 nvrtc.so.13 nvrtc.so.12 nvJitLink.so.13 nvJitLink.so.12)
if(WARPCOUNT_BLAS_INCLUDE)
  file(GLOB blas_sources CONFIGURE_DEPENDS blas/*.cpp)
  list(APPEND sources ${blas_sources})
  list(APPEND fronts cublas.so.13 cublas.so.12 cublasLt.so.13 cublasLt.so.12)
else()
  message(STATUS "No headers of cuBLAS: `warpcount exec` has no stand-in for it")
endif()

# All stand-ins are in this one library, and so share one engine.
add_library(warpcount_runtime SHARED ${sources} ${generated})
warpcount_configure(warpcount_runtime)
# exports.map chooses what shows. With a visibility pragma around the headers instead, g++ still hides the calls.
set_target_properties(warpcount_runtime PROPERTIES CXX_VISIBILITY_PRESET default)
# These only pass arguments on, and take several times as long to optimize as to compile.
target_compile_options(warpcount_runtime PRIVATE $<$<NOT:$<CONFIG:Debug>>:-Og>)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/toolkit.cpp blas/cublas.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O0)
set_source_files_properties(blas/matrix.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS "-O2;-DNDEBUG")
if(WARPCOUNT_SANITIZE)
  # Programs may pass any number for an enumeration, and get an error for it.
  target_compile_options(warpcount_runtime PRIVATE -fno-sanitize=enum)
endif()
target_include_directories(warpcount_runtime SYSTEM PRIVATE ${WARPCOUNT_CUDA_INCLUDE} ${WARPCOUNT_ZSTD_INCLUDE})
target_link_libraries(warpcount_runtime PRIVATE warpcount_engine Eigen3::Eigen ${WARPCOUNT_ZSTD_LIBRARY})
target_link_options(warpcount_runtime PRIVATE LINKER:-Bsymbolic LINKER:--wrap=__cxa_atexit LINKER:--exclude-libs,ALL
  -Xlinker --version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map ${CMAKE_CURRENT_BINARY_DIR}/aliases.ld)
# A folder of its own keeps the fronts off the loader's path, where they would hide the real libraries.
set_target_properties(warpcount_runtime PROPERTIES OUTPUT_NAME warpcount_cuda
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/runtime LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

# A front has the file name and the symbol version of one of NVIDIA's libraries.
set(stand_ins warpcount_runtime)
foreach(front IN LISTS fronts)
  set(source fronts/empty.cpp)
  set(symbols "")
  if(front STREQUAL cudart.so.12)
    set(source fronts/cuda12.cpp)
    set(symbols "global: cuda*; local: *;")
  endif()
  set(versions ${CMAKE_CURRENT_BINARY_DIR}/${front}.map)
  file(CONFIGURE OUTPUT ${versions} CONTENT "lib${front} { ${symbols} };\n")
  set(target warpcount_front_${front})
  add_library(${target} MODULE ${source})
  warpcount_configure(${target})
  target_include_directories(${target} SYSTEM PRIVATE ${WARPCOUNT_CUDA_INCLUDE})
  target_link_libraries(${target} PRIVATE -Wl,--push-state,--no-as-needed warpcount_runtime -Wl,--pop-state)
  target_link_options(${target} PRIVATE LINKER:-soname,lib${front} -Xlinker --version-script=${versions})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${front} SUFFIX "" CXX_VISIBILITY_PRESET default UNITY_BUILD OFF
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/runtime SKIP_BUILD_RPATH ON)
  list(APPEND stand_ins ${target})
endforeach()

# `warpcount compile` loads this into every program of a build, so it brings nothing else along.
add_library(warpcount_build_hook MODULE build_hook/hook.cpp)
warpcount_configure(warpcount_build_hook)
target_compile_options(warpcount_build_hook PRIVATE -O0 -fno-sanitize=all)
target_link_options(warpcount_build_hook PRIVATE -static-libstdc++ -static-libgcc LINKER:--exclude-libs,ALL,--as-needed
                                                 -fno-sanitize=all)
set_target_properties(warpcount_build_hook PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/runtime)

set(WARPCOUNT_STAND_INS ${stand_ins} warpcount_build_hook PARENT_SCOPE)
