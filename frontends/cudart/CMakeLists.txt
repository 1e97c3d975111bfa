if(NOT WARPCOUNT_CUDART OR NOT WARPCOUNT_CUDA_INCLUDE)
  message(STATUS "No CUDA Toolkit 13: this build has no `warpcount exec`")
  return()
endif()

find_path(WARPCOUNT_ZSTD_INCLUDE zstd.h REQUIRED)
find_library(WARPCOUNT_ZSTD_LIBRARY zstd REQUIRED)

add_executable(warpcount_error_texts generator/error_texts.cpp)
target_compile_features(warpcount_error_texts PRIVATE cxx_std_20)
target_link_libraries(warpcount_error_texts PRIVATE ${WARPCOUNT_CUDART})

set(generated ${CMAKE_CURRENT_BINARY_DIR}/toolkit.cpp ${CMAKE_CURRENT_BINARY_DIR}/per_thread.ld)
add_custom_command(OUTPUT ${generated}
  COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DCUDART=${WARPCOUNT_CUDART} -DOUT=${CMAKE_CURRENT_BINARY_DIR}
          -DERROR_TEXTS=$<TARGET_FILE:warpcount_error_texts> -P ${CMAKE_CURRENT_SOURCE_DIR}/generator/Generate.cmake
  DEPENDS warpcount_error_texts generator/Generate.cmake ${WARPCOUNT_CUDART} VERBATIM)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/toolkit.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

file(GLOB sources CONFIGURE_DEPENDS *.cpp api/*.cpp)
add_library(warpcount_runtime MODULE ${sources} ${generated})
warpcount_configure(warpcount_runtime)
# exports.map chooses what shows. With a visibility pragma around the headers instead, g++ still hides the calls.
set_target_properties(warpcount_runtime PROPERTIES CXX_VISIBILITY_PRESET default)
target_compile_options(warpcount_runtime PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
if(WARPCOUNT_SANITIZE)
  # Programs may pass any number for an enumeration, and get an error for it.
  target_compile_options(warpcount_runtime PRIVATE -fno-sanitize=enum)
endif()
target_include_directories(warpcount_runtime SYSTEM PRIVATE ${WARPCOUNT_CUDA_INCLUDE} ${WARPCOUNT_ZSTD_INCLUDE})
target_link_libraries(warpcount_runtime PRIVATE warpcount_engine ${WARPCOUNT_ZSTD_LIBRARY})
target_link_options(warpcount_runtime PRIVATE LINKER:-soname,libcudart.so.13 LINKER:-Bsymbolic LINKER:--wrap=__cxa_atexit
  -Xlinker --version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map ${CMAKE_CURRENT_BINARY_DIR}/per_thread.ld)
# A folder of its own keeps it off the loader's path, where it would hide the real library.
set_target_properties(warpcount_runtime PROPERTIES OUTPUT_NAME cudart SUFFIX .so.13
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/runtime LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
