# The CUDA programs that the tests run, built once, as a user would build them for `warpcount exec`.
set(programs_dir ${CMAKE_CURRENT_BINARY_DIR}/programs)
file(MAKE_DIRECTORY ${programs_dir})
# pip's toolkit lacks this name, and has its libraries where nvcc does not look.
file(CREATE_LINK ${WARPCOUNT_CUDART} ${CMAKE_CURRENT_BINARY_DIR}/libcudart.so SYMBOLIC)
cmake_path(GET WARPCOUNT_CUDART PARENT_PATH real_runtime_dir)

# exec_test_program(NAME [SOURCES name...] [FLAGS flag...]); the source is NAME.cu unless given.
function(exec_test_program name)
  cmake_parse_arguments(arg "" "" "SOURCES;FLAGS" ${ARGN})
  if(NOT arg_SOURCES)
    set(arg_SOURCES ${name})
  endif()
  list(TRANSFORM arg_SOURCES REPLACE ".+" "${CMAKE_CURRENT_SOURCE_DIR}/programs/\\0.cu")
  if(NOT arg_FLAGS MATCHES "-arch=")
    list(APPEND arg_FLAGS -arch=compute_80)
  endif()
  add_custom_command(OUTPUT ${programs_dir}/${name}
    COMMAND ${WARPCOUNT_NVCC} -lineinfo -cudart shared ${arg_FLAGS} ${arg_SOURCES}
            -L${CMAKE_CURRENT_BINARY_DIR} -L${real_runtime_dir} -o ${programs_dir}/${name}
    DEPENDS ${arg_SOURCES} programs/check.cuh VERBATIM)
  set(programs ${programs} ${programs_dir}/${name} PARENT_SCOPE)
endfunction()

foreach(name convolution cub_scan device_query error_codes faults grid_sync layernorm managed mistakes streams
             thrust_sort vector_add graphs stream_races textures)
  exec_test_program(${name})
endforeach()
exec_test_program(device_launches FLAGS -rdc=true)
exec_test_program(edges FLAGS -arch=compute_90a -maxrregcount=64)
exec_test_program(with_lines SOURCES mistakes FLAGS -g)
exec_test_program(host_threads FLAGS --default-stream per-thread)
exec_test_program(launches FLAGS --extended-lambda -no-compress)
exec_test_program(two_files SOURCES two_files two_files_library FLAGS -rdc=true)
# Programs that `exec` must refuse, or load in another way.
exec_test_program(no_ptx SOURCES faults FLAGS -code=sm_80)
exec_test_program(lz4 SOURCES faults FLAGS --compress-mode=speed)
exec_test_program(with_rpath SOURCES convolution FLAGS -Xlinker --disable-new-dtags -Xlinker -rpath=${real_runtime_dir})

# Where the toolkit has these libraries. A stand-in serves for the driver's, which it need not have.
file(GLOB driver_stub ${real_runtime_dir}/stubs/libcuda.so)
set(driver_flags -lcuda)
if(NOT driver_stub)
  set(driver_flags -L${PROJECT_BINARY_DIR}/runtime -lwarpcount_cuda)
endif()
exec_test_program(mapped FLAGS ${driver_flags})
if(EXISTS ${real_runtime_dir}/libnvrtc.so AND EXISTS ${real_runtime_dir}/libnvJitLink.so)
  list(APPEND driver_flags -DWITH_COMPILERS -lnvrtc -lnvJitLink)
endif()
exec_test_program(driver FLAGS ${driver_flags})
if(WARPCOUNT_BLAS_INCLUDE AND EXISTS ${real_runtime_dir}/libcublas.so)
  exec_test_program(blas FLAGS -lcublas -lcublasLt)
elseif(WARPCOUNT_BLAS_INCLUDE)
  exec_test_program(blas FLAGS -L${PROJECT_BINARY_DIR}/runtime -lwarpcount_cuda)
endif()
if(EXISTS ${real_runtime_dir}/libcurand.so)
  exec_test_program(random FLAGS -lcurand)
endif()
add_custom_target(exec_test_programs DEPENDS ${programs})
add_dependencies(exec_test_programs warpcount_runtime)
