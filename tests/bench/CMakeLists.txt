# Built by `./dev bench`, and otherwise only to keep it compiling.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(warpcount_bench ${sources})
warpcount_configure(warpcount_bench)
target_compile_options(warpcount_bench PRIVATE -O0)
target_compile_definitions(warpcount_bench PRIVATE WARPCOUNT_BENCH_DIR="${CMAKE_CURRENT_SOURCE_DIR}"
                                                   WARPCOUNT_OPENCL_HOST="${CMAKE_CURRENT_BINARY_DIR}/opencl_host")
target_link_libraries(warpcount_bench PRIVATE warpcount_report warpcount_kernels)
set_target_properties(warpcount_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

find_package(OpenCL QUIET)
if(OpenCL_FOUND)
  add_executable(opencl_host peers/host.cpp)
  warpcount_configure(opencl_host)
  target_link_libraries(opencl_host PRIVATE OpenCL::OpenCL)
  add_dependencies(warpcount_bench opencl_host)
endif()
